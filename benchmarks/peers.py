"""What a user would run in place of each descriptor. PyTorch and pyrtools count only if installed."""

import io
from collections.abc import Callable
from functools import cache, partial
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np
from PIL import Image
from skimage.feature import local_binary_pattern

from benchmarks import peers_textbook as textbook


class Peer(NamedTuple):
    name: str
    describe: Callable


def lbp(pixels, grey, circles, method, bins):
    planes = [np.rint(pixels @ textbook.LUMA).astype(np.uint8)] if grey else np.moveaxis(pixels, 2, 0)
    codes = [local_binary_pattern(plane, *circle, method) for plane in planes for circle in circles]
    return np.concatenate(
        [np.bincount(each.astype(int).ravel(), minlength=bins) / each.size for each in codes]
    )


def steerable_pyramids(pixels):
    """Only the pyramids: the statistics would come on top."""
    from pyrtools.pyramids import SteerablePyramidFreq

    height, width = (side // 16 * 16 for side in pixels.shape[:2])
    planes = np.moveaxis(pixels[:height, :width], 2, 0)
    return [SteerablePyramidFreq(plane, height=4, order=3, is_complex=True) for plane in planes]


@cache
def _dinov2_model():
    import torch
    from transformers import Dinov2Model

    torch.set_num_threads(1)
    return Dinov2Model.from_pretrained("facebook/dinov2-small").eval()


def dinov2(pixels):
    """The stock embedding: the central square at 224 px, through the whole network in float32."""
    import torch

    height, width = pixels.shape[:2]
    side = min(height, width)
    box = ((width - side) / 2, (height - side) / 2, (width + side) / 2, (height + side) / 2)
    square = np.asarray(Image.fromarray(pixels).resize((224, 224), box=box)) / 255
    batch = torch.tensor((square - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225), dtype=torch.float32)
    with torch.inference_mode():
        return _dinov2_model()(batch.permute(2, 0, 1)[None].contiguous()).pooler_output[0].numpy()


def pillow_reduced(data, size):
    """Pillow's quickest sound way from a JPEG to pixels of about `size`."""
    with Image.open(io.BytesIO(data)) as image:
        image.thumbnail(size)
        return np.asarray(image.convert("RGB"))


def _peers():
    plain = partial(Peer, "NumPy")
    peers = {"gmrf_kl": plain(partial(textbook.markov, principal=True, symmetric=True))}
    for suffix, principal in (("_kl", True), ("", False)):
        peers[f"car2d{suffix}"] = plain(partial(textbook.markov, principal=principal))
        peers[f"car3d{suffix}"] = plain(partial(textbook.markov, principal=principal, joint=True))
    for suffix, normalise in (("", False), ("_norm", True)):
        peers[f"opponent_gabor{suffix}"] = plain(partial(textbook.opponent_gabor, normalise=normalise))
        peers[f"gabor_rgb{suffix}"] = plain(partial(textbook.gabor, normalise=normalise))
        peers[f"gabor_grey{suffix}"] = plain(partial(textbook.gabor, grey=True, normalise=normalise))
    for stem, circles, method, bins in (
        ("lbp", [(8, 1), (8, 3)], "default", 256),
        ("lbp_u2", [(16, 2)], "nri_uniform", 243),
        ("lbp_riu2", [(16, 2)], "uniform", 18),
    ):
        for planes in ("rgb", "grey"):
            histograms = partial(lbp, grey=planes == "grey", circles=circles, method=method, bins=bins)
            peers[f"{stem}_{planes}"] = Peer("scikit-image", histograms)
    if find_spec("pyrtools"):
        peers["steerable_rgb"] = Peer("pyrtools", steerable_pyramids)
    if find_spec("torch") and find_spec("transformers"):
        peers["robust"] = peers["classic"] = Peer("PyTorch DINOv2", dinov2)
    return peers


PEERS = _peers()
