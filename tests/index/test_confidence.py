"""`match` and `confidence`, with the shipped calibration."""

import numpy as np
import pytest
from scipy.special import logit

from app.features import lookup
from app.index import confidence
from app.index.confidence import RIVALS
from app.index.cosine import differences
from app.index.dissimilarity import Measure
from app.index.statistics import statistics
from tests.pictures import encoded, png, texture
from tests.serving import serving

UNRELATED = np.linspace(0.65, 0.95, 40)


def pictures(measure, patterns, colours=None):
    """A shot, and stored vectors that differ from it by so much: by default, in colour as in pattern."""
    colours = patterns if colours is None else colours
    cosines = 1 - np.c_[np.r_[0, patterns], np.r_[0, colours]]
    vectors = np.zeros((len(cosines), measure.descriptor.size), np.float32)
    vectors[:, [0, -1]], vectors[:, [1, -2]] = cosines, np.sqrt(1 - cosines**2)
    return vectors[:1], vectors[1:]


def judge(measure, patterns, materials, colours=None):
    return confidence.judge(measure, *pictures(measure, patterns, colours), materials)


def same_material(measure, patterns, colours=None, **options):
    return confidence.same_material(measure, *pictures(measure, patterns, colours), **options)


def measure_of(name, **options):
    return Measure.choose(lookup(name), statistics(name), **options)


@pytest.fixture(
    params=[(name, colour) for name in ("robust", "classic") for colour in (0, None, 0.6, 1)], ids=str
)
def measure(request):
    name, colour = request.param
    return measure_of(name, colour=colour)


@pytest.mark.parametrize("materials", [1, 3, 41])
def test_a_near_result_is_a_match_and_a_far_one_is_not(measure, materials):
    near, far = (judge(measure, np.r_[first, UNRELATED][:materials], materials) for first in (0.1, 0.6))
    assert (near.match, far.match) == (True, False)
    assert near.confidences[0] > 0.95
    assert far.confidences[0] < 0.1


def test_confidences_fall_sum_to_at_most_one_and_do_not_depend_on_k(measure):
    distances = np.r_[0.2, 0.22, UNRELATED]
    confidences = judge(measure, distances, 1000).confidences
    assert (np.diff(confidences) < 0).all()
    assert confidences.sum() <= 1
    np.testing.assert_allclose(judge(measure, distances[:RIVALS], 1000).confidences, confidences[:RIVALS])


def test_a_tie_is_no_match(measure):
    verdict = judge(measure, np.r_[0.1, 0.1, UNRELATED], 42)
    assert not verdict.match
    assert verdict.confidences[:2] == pytest.approx([0.5, 0.5], abs=0.02)


def test_look_alikes_raise_the_bar(measure):
    varied, alike = (judge(measure, np.r_[0.25, UNRELATED - nearer], 41) for nearer in (0, 0.3))
    assert (varied.match, alike.match) == (True, False)


def test_each_pair_is_judged_alone(measure):
    chances = same_material(measure, np.array([0.7, 0.05, 0.05]))
    assert chances[0] < 0.05
    assert chances[1] == chances[2] > 0.95
    pairs = np.array([0.7, 0.05])
    certain = same_material(measure, pairs, odds=1e20)
    even, doubted = (same_material(measure, pairs, odds=odds) / certain for odds in (1, 0.01))
    np.testing.assert_allclose(doubted / (1 - doubted), 0.01 * even / (1 - even))


def test_another_colourway_is_a_match_only_where_any_will_do(measure):
    distances, gaps = np.r_[0.1, 0.15, UNRELATED], np.r_[1, np.zeros(41)]
    verdict = judge(measure, distances, 42, gaps)
    assert verdict.match == (measure.colour == 0)
    assert (np.diff(verdict.confidences) <= 0).all()
    assert (same_material(measure, distances, gaps)[0] > 0.5) == (measure.colour == 0)


@pytest.mark.parametrize("name", ["robust", "classic"])
def test_the_very_same_colour_does_not_make_a_match_of_another_pattern(name):
    assert not judge(measure_of(name), np.r_[0.6, UNRELATED], 41, np.r_[0, UNRELATED]).match


@pytest.mark.parametrize("name", ["robust", "classic"])
def test_a_near_shade_costs_more_the_higher_colour_is_and_nothing_at_0(name):
    def log_odds(colour, shade):
        verdict = judge(measure_of(name, colour=colour), np.r_[0.4, UNRELATED], 41, np.r_[shade, UNRELATED])
        return logit(verdict.confidences[0])

    blind, usual, strict = (log_odds(colour, 0) - log_odds(colour, 0.2) for colour in (0, None, 1))
    assert 0 == blind < usual < strict


def test_at_colour_0_the_colours_of_the_runners_up_do_not_count():
    measure, patterns = measure_of("robust", colour=0), np.r_[0.4, UNRELATED]
    alike, varied = (judge(measure, patterns, 41, colours) for colours in (0 * patterns, patterns))
    np.testing.assert_array_equal(alike.confidences, varied.confidences)


@pytest.mark.parametrize("name", ["robust", "classic"])
def test_differences_follow_their_definition(name):
    descriptor = lookup(name)
    queries, stored = np.split(np.random.default_rng(0).normal(size=(8, descriptor.size)).astype("f4"), [3])
    halves = (queries[:, None] - stored) ** 2 / 2
    expected = np.stack([halves[..., :-32].sum(-1), halves[..., -32:].sum(-1)], -1)
    np.testing.assert_allclose(differences(descriptor, queries, stored), expected, rtol=1e-5)


def test_nothing_to_judge(measure):
    verdict = judge(measure, np.empty(0), 0)
    assert (verdict.match, len(verdict.confidences), len(same_material(measure, np.empty(0)))) == (
        False,
        0,
        0,
    )


@pytest.mark.parametrize("name", ["robust", "car2d_kl"])
def test_other_metrics_are_not_calibrated(name):
    assert judge(measure_of(name, metric="l1"), UNRELATED, 40) is None
    assert same_material(measure_of(name, metric="l1"), UNRELATED) is None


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
