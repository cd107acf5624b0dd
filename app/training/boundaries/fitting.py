"""Fit `pb`'s combiner with PyTorch, and export it for the service."""

import io
import warnings
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch
from torch.nn import functional

from ...arrays import Pixels
from ...boundaries.cues import measure
from .examples import Example, random_collage, random_crop
from .network import Block, Combiner

_BATCH = 8
_INPUTS = ["colour", "fine", "coarse"]


def fit(
    examples: Sequence[Example],
    materials: Sequence[Sequence[Pixels]],
    steps: int,
    seed: int = 0,
    watch: Callable[[range], Iterable[int]] = iter,
) -> bytes:
    """A fitted combiner, as an ONNX file. `watch` wraps the steps, to show progress.

    If `materials` holds pictures of two materials or more, one crop in each batch is a collage of them.
    """
    torch.manual_seed(seed)
    generator = np.random.default_rng(seed)
    model = Combiner()
    matrices = [block.weight for block in model.modules() if isinstance(block, Block)]
    optimisers = [
        torch.optim.Muon(matrices, lr=0.02, weight_decay=0.03, momentum=0.9),
        torch.optim.Adam([each for each in model.parameters() if each.ndim != 2], lr=0.01),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(each, lambda step: min((step + 1) / 20, 1 - step / steps))
        for each in optimisers
    ]
    for _ in watch(range(steps)):
        batch = [random_collage(materials, generator)] if len(materials) > 1 else []
        chosen = generator.integers(len(examples), size=_BATCH - len(batch))
        batch += [random_crop(examples[index], generator) for index in chosen]
        with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
            odds = model(*_inputs([each.pixels for each in batch]))
        targets = torch.from_numpy(np.stack([each.target for each in batch]))
        loss = functional.binary_cross_entropy_with_logits(odds[:, 0].float(), targets)
        model.zero_grad()
        loss.backward()
        for each in (*optimisers, *schedules):
            each.step()
    return _as_onnx(model)


def _as_onnx(model: Combiner) -> bytes:
    file = io.BytesIO()
    sides = {name: {2: f"{name}_height", 3: f"{name}_width"} for name in _INPUTS}
    with warnings.catch_warnings():
        # The newer exporter needs one more package, and records the paths of this machine in the file.
        warnings.simplefilter("ignore")
        sample = _inputs([np.zeros((64, 64, 3), np.uint8)])
        torch.onnx.export(model, sample, file, input_names=_INPUTS, dynamic_axes=sides, dynamo=False)
    return file.getvalue()


def _inputs(pictures: list[Pixels]) -> tuple[torch.Tensor, ...]:
    cues = [measure(each) for each in pictures]
    stacks = (torch.from_numpy(np.stack([getattr(each, name) for each in cues])) for name in _INPUTS)
    return tuple(each.contiguous(memory_format=torch.channels_last) for each in stacks)
