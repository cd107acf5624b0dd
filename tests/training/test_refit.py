"""The refit command. The slow tests train, and need PyTorch."""

from functools import partial

import numpy as np
import pytest
from PIL import Image

from tests.pictures import texture
from texturefind.errors import InvalidRequestError
from texturefind.models import adapted, dinov2, fit_files
from texturefind.training.refit import refit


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
    monkeypatch.setattr("texturefind.training.refit.find_spec", lambda _: None)
    with pytest.raises(InvalidRequestError, match=r"pip install.*\[fit\]"):
        refit(maps, tmp_path / "fit", 4, 1, 0)


@pytest.mark.slow
def test_a_toy_fit_has_the_shipped_parts_and_is_not_trained_twice(maps, tmp_path, monkeypatch):
    pytest.importorskip("torch", reason="needs the fit extra")
    for module in ("simulator.shots", "contrast"):
        monkeypatch.setattr(f"texturefind.training.{module}.FAMILY", 4)
    monkeypatch.setattr("texturefind.training.calibration._CATALOGUES", 200)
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
            load = adapted.lora if part == "adapters" else partial(fit_files.load, part)
            made, shipped = load(folder), load()
            assert {name: made[name].shape for name in made} == {
                name: shipped[name].shape for name in shipped
            }
            assert all(np.isfinite(array).all() for array in made.values())
    monkeypatch.setattr("texturefind.training.descriptors.learn", pytest.fail)
    fit_files.path_of("covariance", out / "half").unlink()
    np.savez(out / "half" / "unseen-3.npz", robust=np.zeros(3))  # Outdated by the missing stage.
    refit(maps, out, 4, 1, 0)
    for stage in ("whiten", "describe_unseen"):
        monkeypatch.setattr(f"texturefind.training.descriptors.{stage}", pytest.fail)
    refit(maps, out, 4, 1, 0)


@pytest.mark.slow
def test_the_network_that_is_fitted_is_the_one_that_serves():
    torch = pytest.importorskip("torch", reason="needs the fit extra")
    from texturefind.features.fitted import robust
    from texturefind.models import graph
    from texturefind.training.lora import pooled

    pixels = texture(1, size=(robust.SIDE,) * 2).transpose(2, 0, 1)[None].astype(np.float32)
    layers = adapted.layers()
    for_fitting = adapted.merged(dinov2.folded(dinov2.published(), robust.GRID, 12), adapted.lora())
    taps = adapted.open_session(graph.build(layers, integers=False)).run(None, robust.inputs(pixels[0]))
    fitted = pooled(torch.tensor(pixels), {name: torch.tensor(array) for name, array in for_fitting.items()})
    np.testing.assert_allclose(fitted.numpy(), np.hstack([robust.pool(tap, np) for tap in taps]), atol=2e-3)
