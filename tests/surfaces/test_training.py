"""The parts of the fit for shops' pictures that need no PyTorch."""

import numpy as np
import pytest
from typer.testing import CliRunner

from tests.pictures import png, texture
from texturefind.cli import cli
from texturefind.features import lookup
from texturefind.features.fitted import robust
from texturefind.features.fitted.batches import unit
from texturefind.index.dissimilarity import Measure
from texturefind.index.statistics import statistics
from texturefind.models import fit_files
from texturefind.surfaces.kinds import Kind, Layout
from texturefind.training import confidence
from texturefind.training.calibration import Searches
from texturefind.training.labelled import LabelledSet
from texturefind.training.poses import fit_whitening
from texturefind.training.scenes.mixture import random_scene

CLASSIC = lookup("classic")


def test_a_scene_is_fixed_by_its_seed_and_labelled_as_its_layout_says():
    swatches = [texture(number, size=(320, 320)) for number in range(3)]
    scenes = [random_scene(swatches, np.random.default_rng(seed)) for seed in range(24)]
    assert {layout for _, layout in scenes} == set(Layout)
    np.testing.assert_array_equal(
        random_scene(swatches, np.random.default_rng(0))[0].colours, scenes[0][0].colours
    )
    for canvas, layout in scenes:
        assert np.isfinite(canvas.colours).all()
        materials = np.unique(canvas.surfaces[canvas.kinds == Kind.MATERIAL])
        assert len(materials) == 1 or layout in (Layout.ROOM, Layout.COLLAGE)
        assert (canvas.kinds == Kind.BACKDROP).any() or layout != Layout.PACKSHOT


def test_whitening_damps_what_varies_between_poses():
    rng = np.random.default_rng(0)
    nuisance = rng.normal(size=(300, 8, robust.SIZE)) * np.where(np.arange(robust.SIZE) < 20, 6, 0.5)
    patterns = unit(rng.normal(size=(300, 1, robust.SIZE)) + nuisance).astype(np.float32)
    whitened = robust.whitened(patterns, fit_whitening(patterns[:200]))
    before, after = (np.vecdot(each[200:, 0], each[200:, 1]).mean() for each in (patterns, whitened))
    assert after > before + 0.25


def labelled(seed, materials=60):
    rng = np.random.default_rng(seed)
    vectors = np.zeros((materials, 6, CLASSIC.size), np.float32)
    for part, spread in ((vectors[..., :24], 0.65), (vectors[..., -4:], 0.3)):
        part[:] = unit(rng.normal(size=part[:, :1].shape) + spread * rng.normal(size=part.shape))
    names = np.array([f"{seed}-{number}" for number in range(materials)])
    return LabelledSet(vectors[:, 0], names, np.vstack(vectors[:, 1:]), names.repeat(5))


def test_confidence_fitted_on_some_sets_comes_true_on_another():
    coefficients = confidence.calibrate(CLASSIC, [labelled(0), labelled(1)])[1]
    trials = [
        confidence.Trial(Measure.choose(CLASSIC, statistics(lookup("classic"))), labelled(seed))
        for seed in (2, 3, 4)
    ]
    searches = Searches.joined([trial.draw_many(np.random.default_rng(0)) for trial in trials])
    assert not searches.right[~searches.present].any()
    probabilities, right = searches.probabilities(coefficients)[:, 0], searches.right[:, 0]
    for low in (0, 1 / 3, 2 / 3):
        band = (low <= probabilities) & (probabilities < low + 1 / 3)
        assert right[band].mean() == pytest.approx(probabilities[band].mean(), abs=0.08)


def test_the_command_writes_a_calibration_like_the_one_that_ships(tmp_path):
    for material in range(3):
        (folder := tmp_path / "photos" / str(material)).mkdir(parents=True)
        for shot, name in enumerate(("reference", "photo")):
            (folder / f"{name}.png").write_bytes(png(material, shot))
    result = CliRunner().invoke(cli, ["fit-confidence", str(tmp_path / "photos"), "--out", str(tmp_path)])
    assert result.exit_code == 0, result.output
    made, shipped = fit_files.load("confidence", tmp_path), fit_files.load("confidence")
    assert {name: made[name].shape for name in made} == {name: shipped[name].shape for name in shipped}
    assert not np.array_equal(made["robust.3"], shipped["robust.3"])
