"""The server's peak memory on the largest inputs that it accepts, four at a time, under a cap. Linux only.

python -m benchmarks.memory [--cap-gb 3.5]
"""

import argparse
import io
import json
import math
import resource
import struct
import subprocess
import tempfile
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pillow_heif
import tifffile
from PIL import Image

from benchmarks.speed import heading, line
from tests.pictures import encoded, png, png_chunks, zipped
from tests.serving import serving_process
from texturefind import limits
from texturefind.imaging import budget

SIDE = math.isqrt(budget.MAX_PIXELS)
SIDE_OF_VIDEO_CODECS = 8500


def plain(mode, side=SIDE):
    picture = Image.new(mode, (side, side), "tan" if mode != "I;16" else 999)
    picture.paste(0, (0, 0, 9, 9))
    return picture


def turned():
    exif = Image.Exif()
    exif[274] = 6
    return exif


def deep_png():
    packer, row = zlib.compressobj(1), b"\0" + b"\x80\0\x70\0\x60\0\xf0\0" * SIDE
    rows = b"".join(packer.compress(row) for _ in range(SIDE)) + packer.flush()
    return png_chunks({b"IHDR": struct.pack(">IIBBBBB", SIDE, SIDE, 16, 6, 0, 0, 0), b"IDAT": rows})


def tiff(side, kind, **options):
    tifffile.imwrite(
        file := io.BytesIO(), np.ones((side, side, 4), kind), photometric="rgb", compression="zstd", **options
    )
    return file.getvalue()


def heic():
    pillow_heif.from_pillow(plain("RGBA", SIDE_OF_VIDEO_CODECS)).save(
        file := io.BytesIO(), enc_params={"preset": "ultrafast"}
    )
    return file.getvalue()


PICTURES = {
    "Progressive CMYK JPEG, turned": lambda: encoded(plain("CMYK"), "JPEG", progressive=True, exif=turned()),
    "16-bit RGBA PNG": deep_png,
    "16-bit grey PNG, turned": lambda: encoded(plain("I;16"), exif=turned(), compress_level=1),
    "Float RGBA TIFF, 48 MP": lambda: tiff(6920, "f4"),
    "Float RGBA TIFF in one strip, 27 MP": lambda: tiff(5200, "f4", rowsperstrip=5200),
    "RGBA WebP, 72 MP": lambda: encoded(plain("RGBA", SIDE_OF_VIDEO_CODECS), "WEBP", method=0),
    "RGBA AVIF, 72 MP": lambda: encoded(
        plain("RGBA", SIDE_OF_VIDEO_CODECS), "AVIF", speed=10, subsampling="4:4:4"
    ),
    "RGBA HEIC, 72 MP": heic,
}
ROWS = limits.MAX_MANIFEST_ROWS - 1
FIELDS = limits.MAX_MANIFEST_VALUES // ROWS - 2
MANIFESTS = {
    "manifest.csv": lambda: (
        ",".join(["file", "name", *map(str, range(FIELDS))])
        + "".join(f"\na.png,m{n}" + f",v{n}" * FIELDS for n in range(ROWS))
    ),
    "manifest.json": lambda: json.dumps(
        {
            "materials": [
                {"name": f"m{n}", "metadata": {"a": n, "b": n, "c": n, "d": n}, "images": [{"file": "a.png"}]}
                for n in range(ROWS)
            ]
        }
    ),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--cap-gb", type=float, default=3.5)
    cap = int(parser.parse_args().cap_gb * 1e9)
    heading(f"Under a cap of {cap / 1e9:g} GB on data", "Input", "Replies", "Peak resident, GB")
    settings = {"descriptors": "robust", "run_jobs": False, "output": subprocess.DEVNULL}
    with tempfile.TemporaryDirectory() as folder, serving_process(data_dir=folder, **settings) as api:
        resource.prlimit(api.process.pid, resource.RLIMIT_DATA, (cap, cap))
        api.create("c", None)
        api.timeout, status = None, Path(f"/proc/{api.process.pid}/status")

        def report(label, data, *routes):
            status.with_name("clear_refs").write_text("5")
            with ThreadPoolExecutor(4) as pool:
                replies = list(
                    pool.map(lambda route: api.send_files(route[0], data, **route[1]).status_code, routes)
                )
            line(label, str(replies), f"{int(status.read_text().split('VmHWM:')[1].split()[0]) / 1e6:.2f}")

        for label, make in PICTURES.items():
            overlay = "/boundaries", {"format": "overlay"}
            report(
                label,
                make(),
                overlay,
                ("/collections/c/images", {"material": "m"}),
                ("/collections/c/search", {}),
                overlay,
            )
        for name, make in MANIFESTS.items():
            report(
                name,
                zipped({"a.png": png(1), name: make()}, zipfile.ZIP_DEFLATED),
                ("/collections/c/imports", {}),
            )


if __name__ == "__main__":
    main()
