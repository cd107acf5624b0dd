"""The refit command. Training itself is tested only where PyTorch is installed."""

import numpy as np
import pytest
from PIL import Image

from app.errors import InvalidRequestError
from app.features.fitted import fit_files
from app.fitting.refit import refit
from tests.pictures import texture


@pytest.fixture
def maps(tmp_path):
    for material in range(4):
        folder = tmp_path / "maps" / f"m{material}"
        folder.mkdir(parents=True)
        Image.fromarray(texture(material)).save(folder / "color.png")
        Image.new("RGB", (64, 64), (128, 128, 255)).save(folder / "normal.png")
        Image.new("L", (64, 64), 160).save(folder / "roughness.png")
    return tmp_path / "maps"


def test_a_missing_map_is_named_before_any_work(maps, tmp_path):
    (maps / "m2" / "normal.png").unlink()
    with pytest.raises(InvalidRequestError, match="m2 has no normal map"):
        refit(maps, tmp_path / "fit", 4, 1, 0)
    with pytest.raises(InvalidRequestError, match="fewer than 2 materials"):
        refit(maps / "m0", tmp_path / "fit", 4, 1, 0)
    assert not (tmp_path / "fit").exists()


def test_without_pytorch_it_says_what_to_install(maps, tmp_path, monkeypatch):
    monkeypatch.setattr("app.fitting.refit.find_spec", lambda _: None)
    with pytest.raises(InvalidRequestError, match=r"pip install.*\[fit\]"):
        refit(maps, tmp_path / "fit", 4, 1, 0)


def test_a_toy_fit_has_the_shipped_parts_and_is_not_trained_twice(maps, tmp_path, monkeypatch):
    pytest.importorskip("torch", reason="needs the fit extra")
    for module in ("shots", "contrast"):
        monkeypatch.setattr(f"app.fitting.{module}.FAMILY", 4)
    out = tmp_path / "fit"
    refit(maps, out, 4, 1, 0)
    for folder in (out, out / "half"):
        for part in (
            "adapters",
            "robust",
            "covariance",
            "classic",
            "colour",
            "poses",
            "surfaces",
            "confidence",
        ):
            made, shipped = fit_files.load(part, folder), fit_files.load(part)
            assert {name: made[name].shape for name in made} == {
                name: shipped[name].shape for name in shipped
            }
            assert all(np.isfinite(array).all() for array in made.values())
    monkeypatch.setattr("app.fitting.training.learn", pytest.fail)
    fit_files.path_of("covariance", out / "half").unlink()
    np.savez(out / "half" / "unseen-3.npz", robust=np.zeros(3))  # Outdated by the missing stage.
    refit(maps, out, 4, 1, 0)
    for stage in ("whiten", "describe_unseen"):
        monkeypatch.setattr(f"app.fitting.training.{stage}", pytest.fail)
    refit(maps, out, 4, 1, 0)


def test_the_network_that_is_fitted_is_the_one_that_serves():
    torch = pytest.importorskip("torch", reason="needs the fit extra")
    from app.features.fitted import graph, network, robust, weights
    from app.fitting.adapters import pooled

    pixels = texture(1, size=(robust.SIDE,) * 2).transpose(2, 0, 1)[None].astype(np.float32)
    layers = network.layers()
    for_fitting = robust.adapted(
        weights.folded(weights.published(), robust.GRID, 12), fit_files.load("adapters")
    )
    taps = network.open_session(graph.build(layers, integers=False)).run(None, robust.inputs(pixels[0]))
    fitted = pooled(torch.tensor(pixels), {name: torch.tensor(array) for name, array in for_fitting.items()})
    np.testing.assert_allclose(fitted.numpy(), np.hstack([robust.pool(tap, np) for tap in taps]), atol=2e-3)
