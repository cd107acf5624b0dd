"""Files that cameras, scanners and editors really write, each beside its plain twin."""

import io
import struct
import zlib

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image
from skimage.color import rgb2lab

from tests.imaging import profiles
from tests.imaging.test_decode import GREY, PICTURE, SMOOTH, error, tiff
from tests.pictures import encoded, png_chunks
from texturefind.errors import NotAPictureError, TooLargeError
from texturefind.imaging.decode import decode

BT709_TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])
LIGHT = (
    np.where(SMOOTH > 10, ((SMOOTH / 255 + 0.055) / 1.055) ** 2.4, SMOOTH / 255 / 12.92) @ BT709_TO_BT2020.T
)


def pq(light):
    power = (light * 203 / 10_000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def hlg(light):
    light = light * 0.265
    return np.where(
        light > 1 / 12, 0.17883277 * np.log(abs(12 * light - 0.28466892)) + 0.55991073, np.sqrt(3 * light)
    )


def as_png(signal, primaries, transfer, **chunks):
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in np.rint(signal * 65535))
    header = {
        b"IHDR": struct.pack(">IIBBBBB", 96, 64, 16, 2, 0, 0, 0),
        b"cICP": bytes([primaries, transfer, 0, 1]),
    }
    return png_chunks(
        header | {name.encode(): data for name, data in chunks.items()} | {b"IDAT": zlib.compress(rows)}
    )


def as_heic(signal, primaries, transfer):
    file = io.BytesIO()
    heif = pillow_heif.from_bytes("RGB;16", (96, 64), np.rint(signal * 65535).astype("<u2").tobytes())
    heif.save(file, quality=95, color_primaries=primaries, transfer_characteristics=transfer)
    return file.getvalue()


def as_avif(signal, primaries, transfer):
    samples = np.rint(signal * 1023).astype(np.uint16)
    return imagecodecs.avif_encode(samples, 95, bitspersample=10, primaries=primaries, transfer=transfer)


@pytest.mark.parametrize("write", [as_png, as_heic, as_avif])
@pytest.mark.parametrize(
    ("signal", "primaries", "transfer"),
    [
        (pq(LIGHT), 9, 16),
        (hlg(LIGHT), 9, 18),
        (profiles.converted(SMOOTH, profiles.DISPLAY_P3) / 255, 12, 13),
    ],
    ids=["PQ", "HLG", "Display P3"],
)
def test_a_colour_space_given_by_its_numbers_is_converted(write, signal, primaries, transfer):
    converted = error(write(signal, primaries, transfer), SMOOTH)
    assert converted < 3
    assert converted < error(write(signal, 1, 13), SMOOTH)


def test_an_unknown_colour_space_is_refused_by_name():
    with pytest.raises(NotAPictureError, match="colour space"):
        decode(as_png(LIGHT, 10, 17))


@pytest.mark.parametrize("compression", [None, "lzw"])
@pytest.mark.parametrize("bits", [8, 16])
def test_lab_tiffs(bits, compression):
    lightness, *chroma = np.moveaxis(rgb2lab(PICTURE), -1, 0)
    planes = [
        lightness * (2**bits - 1) / 100,
        *(np.rint(each * 2 ** (bits - 8)) % 2**bits for each in chroma),
    ]
    samples = np.dstack(planes).astype(f"uint{bits}")
    assert error(tiff(samples, photometric="cielab", compression=compression), PICTURE) < 4


@pytest.mark.parametrize("kind", [np.uint8, np.uint16])
def test_white_is_zero(kind):
    samples = ~(GREY[..., 0].astype(kind) * (np.iinfo(kind).max // 255))
    assert error(tiff(samples, photometric="miniswhite"), GREY) == 0


@pytest.mark.parametrize(
    ("data", "expected", "most"),
    [
        (
            tiff(
                np.dstack([~PICTURE, 0 * GREY[..., 0], GREY[..., 0] | 255]),
                photometric="separated",
                extrasamples=[2],
            ),
            PICTURE,
            0,
        ),
        (
            tiff(np.dstack([PICTURE // 2, GREY[..., 0] * 0 + 128]), extrasamples=[1]),
            decode(encoded(np.dstack([PICTURE // 2 * 2, GREY[..., 0] * 0 + 128]))).pixels,
            1,
        ),
        (tiff(np.dstack([PICTURE, 0 * GREY[..., 0]]), extrasamples=[0]), PICTURE, 0),
        (tiff(np.moveaxis(PICTURE, -1, 0), planarconfig="separate"), PICTURE, 0),
        (tiff((PICTURE / 255).astype(np.float32), compression="lzw", predictor=True), PICTURE, 0),
        (tiff(SMOOTH, compression="jpeg", tile=(32, 32)), SMOOTH, 3),
        (encoded(Image.fromarray(SMOOTH).convert("YCbCr"), "TIFF"), SMOOTH, 3),
        (encoded(Image.fromarray(SMOOTH).quantize(), "TIFF"), SMOOTH, 4),
        (encoded(GREY[..., 0] > 128, "TIFF", compression="group4"), 255 * (GREY > 128), 0),
        (encoded(GREY[..., 0] > 128, "TIFF"), 255 * (GREY > 128), 0),
    ],
    ids=[
        "CMYK with alpha",
        "premultiplied",
        "spot colour",
        "planes",
        "floats",
        "JPEG",
        "YCbCr",
        "palette",
        "fax",
        "bits",
    ],
)
def test_other_kinds_of_tiff(data, expected, most):
    assert error(data, expected) <= most


@pytest.mark.parametrize("subifds", [None, 1])
def test_a_tiffs_thumbnail_is_not_taken_for_its_picture(subifds):
    with tifffile.TiffWriter(file := io.BytesIO()) as writer:
        writer.write(PICTURE[::4, ::4], subfiletype=1, subifds=subifds, metadata=None)
        writer.write(PICTURE, metadata=None)
    assert error(file.getvalue(), PICTURE) == 0


def test_a_raw_file_is_refused_by_name():
    with tifffile.TiffWriter(file := io.BytesIO()) as writer:
        writer.write(
            PICTURE, subfiletype=1, subifds=1, metadata=None, extratags=[(50706, "B", 4, b"\1\4\0\0", False)]
        )
        writer.write(GREY[..., 0], photometric="cfa", metadata=None)
    with pytest.raises(NotAPictureError, match="DNG"):
        decode(file.getvalue())


def test_the_budget_counts_bytes():
    tile = imagecodecs.zlib_encode(bytes(1024 * 1024 * 16))
    options = {"shape": (11_300, 11_300, 4), "dtype": "f4", "tile": (1024, 1024), "compression": "zlib"}
    tifffile.imwrite(file := io.BytesIO(), iter([tile] * 144), photometric="rgb", **options)
    with pytest.raises(TooLargeError, match="for its kind"):
        decode(file.getvalue())


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_may_lack_its_end_marker_but_no_part_of_its_picture(progressive):
    data = encoded(PICTURE, "JPEG", progressive=progressive)
    for whole in (data[:-2], data + b"a film", data[:-2] + b"junk" + data[-2:]):
        assert error(whole, decode(data).pixels) == 0
    for cut in (data[:-200], data[:-200] + data[-2:]):
        with pytest.raises(NotAPictureError, match="part of the picture"):
            decode(cut)


def test_arithmetic_coding_longer_than_pillows_buffer():
    """Bytes of zero are sound arithmetic code, so a Huffman file's header and those make a valid file."""
    data = encoded(GREY[..., 0], "JPEG").replace(b"\xff\xc0", b"\xff\xc9")
    start, scan = data.index(b"\xff\xc4"), data.index(b"\xff\xda")
    header = data[:start] + b"\xff\xfe\xff\xf0" + bytes(0xFFEE)
    padding = 2 * 65536 - len(header) - 30
    header += b"\xff\xfe" + (padding - 2).to_bytes(2) + bytes(padding - 4) + data[scan : scan + 10]
    assert decode(header + bytes(4000) + b"\xff\xd9").size == (96, 64)


def test_a_png_with_megabytes_of_text():
    assert (
        error(as_png(SMOOTH / 255, 1, 13, zTXt=b"history\0\0" + zlib.compress(b"x" * 5_000_000)), SMOOTH) == 0
    )


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize(
    "exif", [b"Exif\0\0nonsense", b"Exif\0\0II*\0\xff\xff\xff\x7f", b"Exif\0\0MM\0*\0\0\0\x08\0\x09\1"]
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_malformed_exif_is_passed_over(kind, exif):
    assert error(encoded(SMOOTH, kind, exif=exif), SMOOTH) < 3
