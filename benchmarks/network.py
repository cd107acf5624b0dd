"""`robust` and `classic` beside stock DINOv2, in PyTorch and as plain int8 ONNX, on one core.

    pip install torch transformers
    python -m benchmarks.network

It first checks the ONNX graph against the network that `transformers` builds. Run it on an idle machine.
"""

import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import torch
from onnxruntime.quantization import quantize_dynamic
from threadpoolctl import threadpool_limits
from transformers import Dinov2Model, SiglipVisionModel

from benchmarks import peers
from benchmarks.speed import (
    CATALOGUE,
    SIZES,
    as_jpeg,
    figure,
    generated,
    heading,
    line,
    one_core,
    pillow_decode,
    send,
    server,
)
from texturefind.features import describe
from texturefind.features.fitted import robust
from texturefind.imaging.decode import decode
from texturefind.models import adapted, dinov2, graph
from texturefind.training.demo.pictures import sample_photo

ROUNDS = 25


def stock_input(picture, side):
    scaled = (np.asarray(picture.resize((side, side))) / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    return scaled.transpose(2, 0, 1)[None].astype(np.float32, order="C")


def check_graph(model, picture):
    """Print how far our graph, with no adapters and every token kept, is from the original at each tap."""
    with torch.inference_mode():
        states = model(
            torch.tensor(stock_input(picture, robust.SIDE)), output_hidden_states=True
        ).hidden_states
    theirs = [torch.layer_norm(states[tap], [dinov2.WIDTH], eps=1e-6).numpy() for tap in dinov2.TAPS]
    pixels = np.array(picture.resize((robust.SIDE,) * 2), np.float32).transpose(2, 0, 1)[None]
    layers = dinov2.folded(dinov2.published(), dinov2.PUBLISHED_GRID, max(dinov2.TAPS))
    heading("RMS error of the normalised tokens, after block", "Graph", *map(str, dinov2.TAPS))
    for label, integers in (("float32", False), ("int8", True)):
        session = adapted.open_session(graph.build(layers, integers=integers))
        ours = session.run(None, robust.inputs(pixels[0]) | {"kept": np.arange(1 + robust.GRID**2)})
        line(label, *(f"{np.sqrt(np.mean((a - b) ** 2)):.1e}" for a, b in zip(ours, theirs, strict=True)))


def plain_int8(model, picture):
    """What the usual two steps give: PyTorch's exporter, then ONNX Runtime's dynamic quantiser."""

    class Embedding(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.model = model

        def forward(self, pixels):
            return self.model(pixels).pooler_output

    with tempfile.TemporaryDirectory() as folder:
        floats, integers = Path(folder, "floats.onnx"), Path(folder, "integers.onnx")
        example = (torch.tensor(stock_input(picture, 224)),)
        torch.onnx.export(Embedding().eval(), example, floats, input_names=["pixels"], dynamo=False)
        quantize_dynamic(floats, integers, op_types_to_quantize=["MatMul"])
        session = adapted.open_session(integers)
    return lambda: session.run(None, {"pixels": stock_input(picture, 224)})


def siglip(picture):
    """Stock SigLIP's picture tower, as a task."""
    tower = SiglipVisionModel.from_pretrained("google/siglip-base-patch16-224").eval().requires_grad_(False)
    return lambda: tower(torch.tensor(np.array(picture.resize((224, 224)), np.float32).T[None] / 127.5 - 1))


def interleaved(tasks):
    """Each task's median milliseconds. They take turns, so that a busy moment falls on all alike."""
    times = {label: [] for label in tasks}
    for _ in range(ROUNDS):
        for label, task in tasks.items():
            task()
            start = time.perf_counter()
            task()
            times[label].append(time.perf_counter() - start)
    return {label: 1000 * statistics.median(each) for label, each in times.items()}


def main():
    picture = generated(SIZES["256 px"])
    pixels, small, large = np.array(picture), as_jpeg(picture), as_jpeg(generated(SIZES["12 MP"]))
    room = decode(sample_photo("room")).image
    model = Dinov2Model.from_pretrained(dinov2.SOURCE.repository, revision=dinov2.SOURCE.revision).eval()
    with threadpool_limits(1), one_core(), server(0) as client:
        check_graph(model, picture)
        client.post("/collections", json={"name": "speed", "descriptors": ["robust", "classic"]})
        for seed in range(CATALOGUE):
            send(client, "/collections/speed/images", as_jpeg(generated((128, 128), seed)), material=seed)
        search = partial(send, client, "/collections/speed/search")
        times = interleaved(
            {
                "PyTorch DINOv2, embedding alone": partial(peers.dinov2, pixels),
                "Plain int8 ONNX, embedding alone": plain_int8(model, picture),
                "`robust`, vector alone": partial(describe, pixels, "robust"),
                "`robust`, whole search request": partial(search, small),
                "`classic`, vector alone": partial(describe, pixels, "classic"),
                "`classic`, whole search request": partial(search, small, descriptor="classic"),
                "`robust`, whole search request, 12 MP JPEG": partial(search, large),
                "PyTorch SigLIP, embedding alone": siglip(picture),
                "`robust`, whole search request, a room of 1 MP": partial(
                    search, as_jpeg(room.resize((1152, 864)))
                ),
                "`robust`, whole search request, a room of 12 MP": partial(
                    search, as_jpeg(room.resize(SIZES["12 MP"]))
                ),
                "Pillow's reduced decode of that JPEG": partial(pillow_decode, large),
            }
        )
    pytorch, plain, *_ = times.values()
    heading("A picture of 256 px", "Task", "ms", "Share of PyTorch's time", "Share of plain int8's")
    for label, each in times.items():
        line(label, figure(each), f"{each / pytorch:.2f}", f"{each / plain:.2f}")


if __name__ == "__main__":
    main()
