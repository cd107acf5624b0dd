"""SigLIP's towers beside those of `transformers`: agreement, time on one core, and search by look.

    pip install torch transformers sentencepiece
    python -m benchmarks.siglip [MAPS]

MAPS has a folder with a `color.jpg` for each material, named by its kind as ambientCG does: `Bricks057`.
"""

import json
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from safetensors.numpy import load_file
from threadpoolctl import threadpool_limits
from transformers import AutoTokenizer, SiglipModel

from benchmarks.network import interleaved
from benchmarks.speed import figure, generated, heading, line, one_core
from tests.serving import serving
from texturefind.models import siglip, siglip_towers
from texturefind.models.adapted import open_session
from texturefind.models.published import WEIGHTS
from texturefind.models.siglip_tokens import Tokeniser

TEXTS = (
    "Grey herringbone oak",
    "Ébène, 60×60 (matt)!",
    "green velvet w/ gold dots",
    "木目 tiles",
    "SKU-00417",
)
SOURCE = {"pretrained_model_name_or_path": siglip.SOURCE.repository, "revision": siglip.SOURCE.revision}
MODEL = SiglipModel.from_pretrained(**SOURCE).eval().requires_grad_(False)
TOKENISER = AutoTokenizer.from_pretrained(**SOURCE)


def unit(vectors):
    return torch.nn.functional.normalize(vectors.pooler_output)[0].numpy()


def stock_picture(pixels):
    return unit(MODEL.vision_model(torch.tensor(pixels.transpose(2, 0, 1)[None] / np.float32(127.5) - 1)))


def stock_text(text):
    return unit(
        MODEL.text_model(
            TOKENISER([text], padding="max_length", max_length=64, return_tensors="pt").input_ids
        )
    )


def agreement(pictures):
    with siglip.SOURCE.file(WEIGHTS) as weights, siglip.SOURCE.file(siglip.VOCABULARY) as vocabulary:
        read, tokens_of = (
            load_file(weights).get,
            Tokeniser(json.loads(vocabulary.read_bytes())["model"]["vocab"]),
        )
    heading("Agreement", "Tower", "float32, largest difference", "As shipped, least cosine")
    for label, build, items, inputs, ours, stock in (
        (
            "Image",
            siglip_towers.image_tower,
            pictures,
            lambda each: siglip.image_inputs(each, thinned=False),
            siglip.of_picture,
            stock_picture,
        ),
        (
            "Text",
            siglip_towers.text_tower,
            TEXTS,
            lambda each: {"tokens": tokens_of(each)},
            siglip.of_text,
            stock_text,
        ),
    ):
        exact, theirs = open_session(build(read, integers=False)), np.array([*map(stock, items)])
        gap = np.abs([siglip.run(exact, inputs(each)) for each in items] - theirs).max()
        line(label, f"{gap:.1e}", f"{(np.array([*map(ours, items)]) * theirs).sum(1).min():.3f}")


def speed(pixels):
    torch.set_num_threads(1)
    with threadpool_limits(1), one_core():
        times = interleaved(
            {
                "Image": lambda: siglip.of_picture(pixels),
                "stock Image": lambda: stock_picture(pixels),
                "Text": lambda: siglip.of_text.__wrapped__(TEXTS[0]),
                "stock Text": lambda: stock_text(TEXTS[0]),
            }
        )
    heading("Time", "Tower", "ms", "PyTorch, ms", "Share")
    for tower in ("Image", "Text"):
        ours, theirs = times[tower], times[f"stock {tower}"]
        line(tower, figure(ours), figure(theirs), f"{ours / theirs:.2f}")


def kind_of(name):
    """`WoodFloor007` and `red_bricks_04` are wood and bricks."""
    kinds = (
        "brick wood bark plank grass concrete carpet fabric gravel leather marble metal roofing paving tiles"
    )
    found = re.search("|".join(kinds.split()), name.lower())
    renamed = {"brick": "bricks", "plank": "wood", "roofing": "roof tiles", "paving": "paving stones"}
    return found and renamed.get(found[0], found[0])


def precision(files):
    kinds = [kind_of(file.parent.name) for file in files]
    stored = np.array([stock_picture(square(file)) for file in files])
    heading("Precision at 5, in %, with the names hidden", "Query", "Ours", "Stock")
    with tempfile.TemporaryDirectory() as folder, serving(data_dir=folder) as api:
        api.create("c", ["robust", "siglip"])
        for number, file in enumerate(files):
            api.add("c", file.read_bytes(), str(number))
        scores = []
        for kind in (kind for kind, count in Counter(kinds).items() if kind and count >= 3):
            firsts = map(int, api.ranked("c", text=kind, k=5)), (-stored @ stock_text(kind)).argsort()[:5]
            scores.append([20 * sum(kinds[at] == kind for at in each) for each in firsts])
            line(kind, *map(str, scores[-1]))
        line("Mean", *(f"{mean:.1f}" for mean in np.mean(scores, 0)))


def square(file):
    return np.array(Image.open(file).convert("RGB").resize((siglip.SIDE,) * 2, Image.Resampling.BICUBIC))


if __name__ == "__main__":
    files = [file for folder in sys.argv[1:] for file in sorted(Path(folder).glob("*/color.jpg"))]
    pictures = [*map(square, files[::10]), np.array(generated((siglip.SIDE,) * 2))]
    agreement(pictures)
    speed(pictures[0])
    if files:
        precision(files)
