"""`match` and `confidence`, with the shipped calibration."""

from collections import namedtuple

import numpy as np
import pytest
from scipy.special import logit

from tests.index import plain
from tests.pictures import encoded, png, texture
from tests.serving import serving
from texturefind.features import lookup
from texturefind.index.cosine import differences
from texturefind.index.dissimilarity import Measure
from texturefind.index.statistics import statistics
from texturefind.search import confidence
from texturefind.search.confidence import RIVALS

Judged = namedtuple("Judged", "match confidences")
UNRELATED = np.linspace(0.65, 0.95, 40)


def pictures(measure, patterns, colours=None):
    """A shot, and stored vectors that differ from it by so much: by default, in colour as in pattern."""
    colours = patterns if colours is None else colours
    cosines = 1 - np.c_[np.r_[0, patterns], np.r_[0, colours]]
    vectors = np.zeros((len(cosines), measure.descriptor.size), np.float32)
    pattern, colour, shade = measure.descriptor.split(vectors)
    for part, values in zip((pattern, colour), cosines.T, strict=True):
        part[:, 0], part[:, 1] = values, np.sqrt(1 - values**2)
    shade[:, 1:2] = (1 - cosines[:, 1:]) * 10 / 128  # An unrelated colour is 8 units away in a*.
    return vectors[:1], vectors[1:]


def judge(measure, patterns, colours=None):
    probabilities = confidence.judge(measure, *pictures(measure, patterns, colours))
    return (
        None
        if probabilities is None
        else Judged(confidence.verdict_of(probabilities) == "found", probabilities)
    )


def same_material(measure, patterns, colours=None, **options):
    return confidence.same_material(measure, *pictures(measure, patterns, colours), **options)


def measure_of(name, **options):
    return Measure.choose(lookup(name), statistics(lookup(name)), **options)


@pytest.fixture(
    params=[(name, colour) for name in ("robust", "classic") for colour in (0, None, 0.6, 1)], ids=str
)
def measure(request):
    name, colour = request.param
    return measure_of(name, colour=colour)


@pytest.mark.parametrize("materials", [1, 3, 41])
def test_a_near_result_is_a_match_and_a_far_one_is_not(measure, materials):
    near, far = (judge(measure, np.r_[first, UNRELATED][:materials]) for first in (0.1, 0.65))
    assert (near.match, far.match) == (True, False)
    assert near.confidences[0] > 0.95
    assert far.confidences[0] < 0.1


def test_confidences_fall_sum_to_at_most_one_and_do_not_depend_on_k(measure):
    distances = np.r_[0.2, 0.22, UNRELATED]
    confidences = judge(measure, distances).confidences
    assert (np.diff(confidences) < 0).all()
    assert confidences.sum() <= 1
    np.testing.assert_allclose(judge(measure, distances[:RIVALS]).confidences, confidences[:RIVALS])


def test_a_tie_is_no_match(measure):
    verdict = judge(measure, np.r_[0.1, 0.1, UNRELATED])
    assert not verdict.match
    assert verdict.confidences[:2] == pytest.approx([0.5, 0.5], abs=0.02)


def test_look_alikes_raise_the_bar(measure):
    varied, alike = (judge(measure, np.r_[0.25, UNRELATED - nearer]) for nearer in (0, 0.38))
    assert (varied.match, alike.match) == (True, False)


def test_each_pair_is_judged_alone(measure):
    probabilities = same_material(measure, np.array([0.7, 0.05, 0.05]))
    assert probabilities[0] < 0.05
    assert probabilities[1] == probabilities[2] > 0.95
    pairs = np.array([0.7, 0.3])
    certain = same_material(measure, pairs, odds=1e20)
    even, doubted = (same_material(measure, pairs, odds=odds) / certain for odds in (1, 0.01))
    np.testing.assert_allclose(doubted / (1 - doubted), 0.01 * even / (1 - even))


def test_another_colourway_is_a_match_only_where_any_will_do(measure):
    distances, gaps = np.r_[0.1, 0.15, UNRELATED], np.r_[1, np.zeros(41)]
    verdict = judge(measure, distances, gaps)
    assert verdict.match == (measure.colour == 0)
    assert (np.diff(verdict.confidences) <= 0).all()
    assert (same_material(measure, distances, gaps)[0] > 0.5) == (measure.colour == 0)


@pytest.mark.parametrize("name", ["robust", "classic"])
def test_the_very_same_colour_does_not_make_a_match_of_another_pattern(name):
    assert not judge(measure_of(name), np.r_[0.7, UNRELATED], np.r_[0, UNRELATED]).match


@pytest.mark.parametrize("name", ["robust", "classic"])
def test_a_near_shade_costs_more_the_higher_colour_is_and_nothing_at_0(name):
    def log_odds(colour, shade):
        verdict = judge(measure_of(name, colour=colour), np.r_[0.4, UNRELATED], np.r_[shade, UNRELATED])
        return logit(verdict.confidences[0])

    blind, usual, strict = (log_odds(colour, 0) - log_odds(colour, 0.2) for colour in (0, None, 1))
    assert 0 == blind < usual < strict


def test_at_colour_0_the_colours_of_the_runners_up_do_not_count():
    measure, patterns = measure_of("robust", colour=0), np.r_[0.4, UNRELATED]
    alike, varied = (judge(measure, patterns, colours) for colours in (0 * patterns, patterns))
    np.testing.assert_array_equal(alike.confidences, varied.confidences)


@pytest.mark.parametrize("name", ["robust", "classic"])
def test_differences_follow_their_definition(name):
    descriptor = lookup(name)
    queries, stored = plain.like(descriptor, 3), plain.as_stored(descriptor, plain.like(descriptor, 25, 1))
    apart = differences(descriptor, queries, stored)
    blind = measure_of(name, colour=0)
    np.testing.assert_allclose(
        apart[..., 0], [plain.dissimilarity(blind, each, stored) for each in queries], 1e-5
    )
    ours, theirs = descriptor.split(queries[:, None]), descriptor.split(stored[:, : descriptor.size])
    np.testing.assert_allclose(apart[..., 1], ((ours.colour - theirs.colour) ** 2).sum(-1) / 2, rtol=1e-5)
    if name == "classic":
        assert not apart[..., 2].any()
        return
    _, a, b, monochrome = np.moveaxis(128 * (ours.shade - theirs.shade), -1, 0)
    chroma = np.hypot(a, 0.55 * b).clip(0, np.where(monochrome, 3, np.inf))
    np.testing.assert_allclose(apart[..., 2], np.log(1 + (chroma / 1.3) ** 2), rtol=1e-4)


def test_a_chance_likeness_among_thousands_is_as_seldom_a_match_as_among_hundreds(measure):
    """The nearest of more strangers is nearer, and so are the runners-up."""
    rng = np.random.default_rng(0)

    def believed(size):
        draws = (np.sort(rng.normal(0.8, 0.1, size))[:RIVALS] for _ in range(100))
        return np.mean([judge(measure, nearest).match for nearest in draws])

    assert max(believed(400), believed(20_000)) < 0.1


@pytest.mark.parametrize(
    ("confidences", "verdict"),
    [
        ([0.9], "found"),
        ([0.46], "possibly"),
        ([0.2, 0.15, 0.1], "possibly"),
        ([0.1, 0.02], "absent"),
        ([], "absent"),
    ],
)
def test_verdicts(confidences, verdict):
    assert confidence.verdict_of(np.array(confidences)) == verdict


def test_nothing_to_judge(measure):
    verdict = judge(measure, np.empty(0))
    assert (verdict.match, len(verdict.confidences), len(same_material(measure, np.empty(0)))) == (
        False,
        0,
        0,
    )


@pytest.mark.parametrize("name", ["robust", "car2d_kl"])
def test_other_metrics_are_not_calibrated(name):
    measure, vectors = measure_of(name, metric="l1"), plain.like(lookup(name), 40)
    assert confidence.judge(measure, vectors[:1], vectors) is None
    assert confidence.same_material(measure, vectors[:1], vectors) is None


def test_the_service_matches_what_it_holds_and_not_a_stranger(tmp_path):
    with serving(data_dir=tmp_path, descriptors=["robust"]) as api:
        api.fill(api.create("held", ["robust"]), 6)
        known, stranger = (api.search("held", png(material, shot=1)).json() for material in (2, 7))
    assert (known["match"], known["results"][0]["material"], stranger["match"]) == (True, "m2", False)


@pytest.mark.parametrize("name", ["robust", "classic"])
def test_the_service_does_not_take_a_blue_weave_for_the_red_one_that_it_holds(tmp_path, name):
    def dyed(shot, dye):
        return encoded((texture(0, shot).mean(2, keepdims=True) * dye).clip(0, 255).astype(np.uint8))

    red, blue, grey = (1.2, 0.5, 0.45), (0.45, 0.6, 1.2), (0.7, 0.7, 0.7)
    with serving(data_dir=tmp_path, descriptors=[name]) as api:
        api.add(api.create("held", [name]), dyed(0, red), "red")
        matches = [api.search("held", dyed(1, dye)).json()["match"] for dye in (red, blue, grey)]
        assert matches == [True, False, True]
        assert api.search("held", dyed(1, blue), colour=0).json()["match"]


def test_more_images_make_a_duplicate_no_likelier_by_chance(tmp_path):
    with serving(data_dir=tmp_path, descriptors=["classic"]) as api:
        api.add(api.create("held", ["classic"]), png(0), "one")
        api.add("held", png(0, shot=1), "other")
        [alone] = api.items("/collections/held/duplicates", confidence=0)
        api.add("held", png(3), "one")
        [among_two] = api.items("/collections/held/duplicates", confidence=0)
    assert among_two["distance"] == alone["distance"]
    assert among_two["confidence"] < alone["confidence"]
