"""The network: its graph against the plain definition, its integers, and where its weights come from."""

import os
import re
import shutil
import subprocess
import sys

import numpy as np
import onnx
import pytest
from PIL import Image
from safetensors.numpy import save_file
from scipy import special

from tests.pictures import texture
from tests.serving import spawned
from texturefind import caches
from texturefind.errors import ModelUnavailableError
from texturefind.features.fitted import network, robust
from texturefind.features.picture import Picture
from texturefind.models import adapted, dinov2, fit_files, graph
from texturefind.models.published import WEIGHTS, ModelSettings, Published

PIXELS = np.array(Image.fromarray(texture(2)).resize((robust.SIDE,) * 2), np.float32).transpose(2, 0, 1)


@pytest.fixture(scope="module")
def published():
    return dinov2.published()


def tokens(layers, **options):
    session = adapted.open_session(graph.build(layers, **options))
    return session.run(None, robust.inputs(PIXELS))


def plain_tokens(tensors, blocks):
    """A vision transformer as its paper has it, on the published tensors as they are."""

    def linear(inputs, name):
        return inputs @ tensors[f"{name}.weight"].reshape(-1, inputs.shape[1]).T + tensors[f"{name}.bias"]

    def standard(inputs):
        return (inputs - inputs.mean(1, keepdims=True)) / np.sqrt(inputs.var(1, keepdims=True) + 1e-6)

    def norm(inputs, name):
        return standard(inputs) * tensors[f"{name}.weight"] + tensors[f"{name}.bias"]

    scaled = ((PIXELS.T / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]).T.astype(np.float32)
    starts = range(0, robust.SIDE, 14)
    patches = np.array([scaled[:, y : y + 14, x : x + 14].ravel() for y in starts for x in starts])
    state = np.vstack(
        [tensors["embeddings.cls_token"][0], linear(patches, "embeddings.patch_embeddings.projection")]
    )
    state += tensors["embeddings.position_embeddings"][0]
    for block in (f"encoder.layer.{index}" for index in range(blocks)):
        query, key, value = (
            np.stack(
                np.split(linear(norm(state, f"{block}.norm1"), f"{block}.attention.attention.{part}"), 6, 1)
            )
            for part in ("query", "key", "value")
        )
        attended = np.hstack(special.softmax(query @ key.mT / 8, axis=-1) @ value)
        state += tensors[f"{block}.layer_scale1.lambda1"] * linear(
            attended, f"{block}.attention.output.dense"
        )
        hidden = linear(norm(state, f"{block}.norm2"), f"{block}.mlp.fc1")
        state += tensors[f"{block}.layer_scale2.lambda1"] * linear(
            hidden * special.ndtr(hidden), f"{block}.mlp.fc2"
        )
    return standard(state)


def test_the_graph_computes_the_published_network(published):
    name = "embeddings.position_embeddings"
    first, grid = published[name][0, 0], published[name][0, 1:].reshape(37, 37, -1)
    resampling = dinov2.position_resampling(robust.GRID)
    resized = np.einsum("ay,bx,yxc->abc", resampling, resampling, grid, optimize=True)
    tensors = published | {name: np.vstack([first, *resized])[None]}
    ours = tokens(dinov2.folded(published, dinov2.PUBLISHED_GRID, max(dinov2.TAPS)), integers=False)
    np.testing.assert_allclose(ours[1][0], plain_tokens(tensors, dinov2.TAPS[1]), atol=2e-3)


def test_the_prepared_integers_agree_with_floats():
    def pattern(taps):
        return robust.pattern(taps, {part: fit_files.in_use(part) for part in robust.PARTS})

    exact = pattern(tokens(adapted.layers(), integers=False))
    assert exact @ pattern(network.look(Picture(PIXELS.transpose(1, 2, 0).astype(np.uint8))).taps) > 0.97


def test_no_two_products_can_overflow_sixteen_bits_on_processors_without_vnni():
    constants = map(onnx.numpy_helper.to_array, onnx.load_from_string(adapted.prepare()).graph.initializer)
    peaks = [np.abs(array.astype(int)).max() for array in constants if array.dtype == np.int8]
    assert len(peaks) == 6 * max(dinov2.TAPS)
    assert 2 * 255 * max(peaks) < 2**15


def test_a_named_folder_is_read_once_and_each_fit_is_prepared_apart(tmp_path, monkeypatch):
    shutil.copy(dinov2.SOURCE.download(WEIGHTS), tmp_path)
    fit = shutil.copytree(ModelSettings().fit_dir, tmp_path / "fit")
    for name, folder in (("MODEL", tmp_path), ("CACHE", tmp_path / "cache"), ("FIT", fit)):
        monkeypatch.setenv(f"TEXTUREFIND_{name}_DIR", str(folder))
    monkeypatch.setattr(Published, "download", pytest.fail)
    prepared = adapted.prepare()
    assert adapted.cached_path().parent == tmp_path / "cache"
    (tmp_path / WEIGHTS).unlink()
    assert adapted.prepare() == prepared

    fit_files.save({name: -array for name, array in fit_files.load("adapters").items()}, "adapters", fit)
    with pytest.raises(ModelUnavailableError, match="Cannot read"):
        adapted.prepare()


@pytest.mark.parametrize(
    "content", [None, b"not weights", {"embeddings.cls_token": np.ones(384, np.float32)}]
)
def test_a_folder_without_the_right_weights_is_refused_with_the_cure(content, tmp_path, monkeypatch):
    monkeypatch.setenv("TEXTUREFIND_MODEL_DIR", str(tmp_path))
    if isinstance(content, dict):
        save_file(content, tmp_path / WEIGHTS)
    elif content:
        (tmp_path / WEIGHTS).write_bytes(content)
    with pytest.raises(ModelUnavailableError, match=r"model\.safetensors.*TEXTUREFIND_MODEL_DIR"):
        dinov2.published()


def test_an_unfinished_fit_names_its_missing_part_and_the_cure(tmp_path):
    with pytest.raises(ModelUnavailableError, match=r"no covariance\.safetensors.*texturefind fit"):
        fit_files.load("covariance", tmp_path)


def test_a_damaged_or_unwritable_cache_still_gives_the_right_network(tmp_path, monkeypatch, caplog):
    right, data = adapted.prepare(), bytearray(adapted.cached_path().read_bytes())
    data[10**7 : 10**7 + 65536] = bytes(65536)
    monkeypatch.setenv("TEXTUREFIND_CACHE_DIR", str(tmp_path))
    adapted.cached_path().write_bytes(data)
    assert adapted.prepare() == right == caches.load(adapted.cached_path())
    monkeypatch.setenv("TEXTUREFIND_CACHE_DIR", str(adapted.cached_path() / "below a file"))
    assert adapted.prepare() == right
    assert "TEXTUREFIND_CACHE_DIR" in caplog.text


def test_offline_classic_is_prepared_and_robust_says_what_to_do(tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path), "TEXTUREFIND_MODEL_DIR": ""}
    (tmp_path / "kernels").symlink_to(caches.cache_folder() / "kernels")
    result = subprocess.run(
        [sys.executable, "-m", "texturefind.cli", "prepare", "classic", "robust"],
        env=os.environ | offline | {"TEXTUREFIND_CACHE_DIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stdout) == (
        1,
        "Preparing. The first time, this takes up to a minute.\n",
    )
    assert "TEXTUREFIND_MODEL_DIR" in result.stderr
    assert "Traceback" not in result.stderr


def test_a_fit_with_no_calibration_stops_the_start_and_says_why(tmp_path):
    fit = shutil.copytree(ModelSettings().fit_dir, tmp_path / "fit")
    fit_files.path_of("confidence", fit).unlink()
    settings = {"fit_dir": fit, "data_dir": tmp_path / "data", "descriptors": "classic", "port": 0}
    with spawned("serve", output=subprocess.PIPE, **settings) as server:
        _, errors = server.communicate(timeout=600)
    assert server.returncode != 0
    assert re.search(rb"(?s)confidence\.safetensors.*texturefind\s+fit", errors)
    assert b"Traceback" not in errors
