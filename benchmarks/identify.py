"""How much of a collage `identify` names rightly, and into how many regions it splits it.

    python -m benchmarks.identify FOLDER [FOLDER ...]

Each FOLDER holds material folders, and becomes a collection with one picture of each material. Collages take
turns among the folders, and are made of other pictures: repeated at their own size in one half of them, and
stretched over the collage in the other half.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from benchmarks.speed import as_jpeg, heading, line, send, server
from texturefind.imaging.decode import decode
from texturefind.imaging.folders import pictures_in
from texturefind.training.boundaries.collages import irregular_parts

SIZE = (640, 480)


def fill_collection(client, name, folder, descriptor, generator):
    """Upload a random picture of each material. Gives the others, by material."""
    materials = defaultdict(list)
    for path in pictures_in(folder):
        materials[path.parent.name].append(path)
    client.post("/collections", json={"name": name, "descriptors": [descriptor]})
    for material, paths in materials.items():
        chosen = paths.pop(generator.integers(len(paths)))
        send(client, f"/collections/{name}/images", chosen.read_bytes(), material=material)
    return {material: paths for material, paths in materials.items() if paths}


def make_collage(materials, stretched, generator):
    """A JPEG, each pixel's part, and each part's material."""
    names = generator.permutation(list(materials))[: generator.integers(2, 6)].tolist()
    parts = irregular_parts(SIZE[::-1], len(names), generator)
    pixels = np.empty((*parts.shape, 3), np.uint8)
    for index, name in enumerate(names):
        picture = decode(generator.choice(materials[name]).read_bytes()).pixels
        if stretched:
            picture = np.asarray(ImageOps.fit(Image.fromarray(picture), SIZE))
        cover = np.pad(picture, ((0, SIZE[1]), (0, SIZE[0]), (0, 0)), "symmetric")[: SIZE[1], : SIZE[0]]
        pixels[parts == index] = cover[parts == index]
    return as_jpeg(Image.fromarray(pixels)), parts, names


def share_right(regions, parts, names):
    """Paint each outline with its first material, largest first, as a client would."""
    answer = Image.new("L", SIZE, 255)
    for region in regions:
        first = region["results"][0]["material"]
        number = names.index(first) if first in names else 255
        ImageDraw.Draw(answer).polygon([tuple(point) for point in region["outline"]], number)
    return (np.asarray(answer) == parts).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--collages", type=int, default=50)
    parser.add_argument("--descriptor", default="robust")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--port", type=int, default=0, help="for the server that it starts")
    options = parser.parse_args()
    generator, rows = np.random.default_rng(options.seed), defaultdict(list)
    with server(options.port) as client:
        sets = [
            fill_collection(client, f"set-{index}", folder, options.descriptor, generator)
            for index, folder in enumerate(options.folders)
        ]
        for number in range(options.collages):
            turn, index = divmod(number, len(sets))
            data, parts, names = make_collage(sets[index], turn % 2, generator)
            start = time.perf_counter()
            regions = client.post(f"/collections/set-{index}/identify", files={"file": data}).json()[
                "regions"
            ]
            seconds = time.perf_counter() - start
            for group in (options.folders[index].name, ("Repeated", "Stretched")[turn % 2], "All"):
                rows[group].append((share_right(regions, parts, names), len(regions), len(names), seconds))
    heading("identify", "Collages", "Count", "Area right", "Regions a material", "At worst", "Median ms")
    for group in sorted(rows, key=lambda group: (len(rows[group]), group)):
        right, regions, materials, seconds = np.transpose(rows[group])
        ratios = f"{regions.sum() / materials.sum():.2f}", f"{(regions / materials).max():.2f}"
        line(group, str(len(right)), f"{right.mean():.1%}", *ratios, f"{1000 * np.median(seconds):.0f}")


if __name__ == "__main__":
    main()
