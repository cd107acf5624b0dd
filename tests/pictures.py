"""Generated textures, and files made of them."""

import io
import zipfile
import zlib

import numpy as np
from PIL import Image
from scipy import fft


def texture(material, shot=0, size=(128, 128)):
    """Coloured, filtered noise. Shots of one material share its spectrum and colours, but no pixels."""
    look, noise = np.random.default_rng(material), np.random.default_rng([material, shot, 1])
    width, height = size
    down, across = fft.fftfreq(height)[:, None], fft.rfftfreq(width)[None]
    planes = []
    for _ in range(3):
        angle, frequency, spread = look.uniform(0, np.pi), look.uniform(0.02, 0.3), look.uniform(0.02, 0.09)
        distance = np.hypot(down - frequency * np.cos(angle), across - frequency * np.sin(angle))
        spectrum = fft.rfft2(noise.normal(size=(height, width))) * (
            np.exp(-((distance / spread) ** 2)) + 0.02
        )
        plane = fft.irfft2(spectrum, (height, width))
        planes.append(plane / plane.std())
    mixing = np.array([[30], [14], [7]]) * (0.7 + 0.5 * look.normal(size=(3, 3)))
    return (np.stack(planes, -1) @ mixing + look.uniform(70, 180, 3)).clip(0, 255).astype(np.uint8)


def encoded(picture, kind="PNG", **options):
    file = io.BytesIO()
    (picture if isinstance(picture, Image.Image) else Image.fromarray(picture)).save(file, kind, **options)
    return file.getvalue()


def png(material, shot=0, size=(128, 128)):
    return encoded(texture(material, shot, size), compress_level=1)


def zipped(files, compression=zipfile.ZIP_STORED):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", compression) as writer:
        for name, content in files.items():
            writer.writestr(name, content)
    return archive.getvalue()


def png_chunks(chunks):
    """A PNG file of exactly these chunks."""
    parts = [name + data for name, data in (chunks | {b"IEND": b""}).items()]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        (len(part) - 4).to_bytes(4) + part + zlib.crc32(part).to_bytes(4) for part in parts
    )


GREEN, RED, GREY, NAVY, SKY = (70, 130, 70), (170, 40, 40), (140, 140, 140), (30, 40, 80), (160, 195, 230)


def dyed(pattern, colour, shot=0):
    grain = texture(pattern, shot, (192, 192)).mean(2, keepdims=True)
    return encoded((colour * (1 + 0.3 * (grain - grain.mean()) / grain.std())).clip(0, 255).astype(np.uint8))
