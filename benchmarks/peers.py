"""What a user would run in place of each descriptor. PyTorch and pyrtools count only if installed."""

import io
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np
from PIL import Image

from tests.features.textbook import DEFINITIONS


class Peer(NamedTuple):
    name: str
    describe: Callable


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
    peers = {
        name: Peer("scikit-image" if name.startswith("lbp") else "NumPy", plain)
        for name, plain in DEFINITIONS.items()
    }
    if find_spec("pyrtools"):
        peers["steerable_rgb"] = Peer("pyrtools", steerable_pyramids)
    if find_spec("torch") and find_spec("transformers"):
        peers["robust"] = peers["classic"] = Peer("PyTorch DINOv2", dinov2)
    return peers


PEERS = _peers()
