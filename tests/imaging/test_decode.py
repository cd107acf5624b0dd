import io
import struct
import threading
import zlib
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image

from tests.imaging import profiles
from tests.pictures import encoded, png_chunks, texture
from texturefind.errors import InvalidRequestError, NotAPictureError, TooLargeError, UnusablePictureError
from texturefind.imaging import budget
from texturefind.imaging.decode import decode
from texturefind.imaging.region import Region

PICTURE = texture(3, size=(96, 64))
SMOOTH = np.asarray(Image.fromarray(texture(3, size=(12, 8))).resize((96, 64), Image.Resampling.BICUBIC))
GREY = np.dstack([PICTURE[..., 0]] * 3)
# How a camera stores an upright picture under each tag.
STORED = {
    0: lambda a: a,
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}


def error(data, expected, **options):
    pixels = decode(data, **options).pixels
    assert (pixels.shape, pixels.dtype) == (expected.shape, np.uint8)
    return np.abs(pixels.astype(int) - expected).mean()


def tiff(samples, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, samples, **{"photometric": "rgb" if samples.ndim == 3 else "minisblack"} | options)
    return file.getvalue()


def deep_png(samples):
    height, width = samples.shape[:2]
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in samples)
    header = struct.pack(">IIBBBBB", width, height, 16, 2 if samples.ndim == 3 else 0, 0, 0, 0)
    return png_chunks({b"IHDR": header, b"IDAT": zlib.compress(rows)})


def oriented(pixels, orientation, kind):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return encoded(
        np.ascontiguousarray(STORED[orientation](pixels)),
        kind,
        exif=exif,
        quality=95 if kind != "TIFF" else None,
    )


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "BMP", "GIF"])
def test_each_format_is_read_by_content(kind):
    data = encoded(SMOOTH, kind)
    assert error(data, SMOOTH) < 3
    assert decode(data).media_type == f"image/{kind.lower()}"


def test_heic():
    """The file is `SMOOTH`, stored on its side with a tag that turns it upright."""
    assert error(Path(__file__).with_name("turned.heic").read_bytes(), SMOOTH) < 3


def test_the_first_picture_of_an_mpo_is_used():
    assert error(encoded(SMOOTH, "MPO", save_all=True, append_images=[Image.fromarray(~SMOOTH)]), SMOOTH) < 3


@pytest.mark.parametrize("kind", ["PPM", "TGA", "JPEG2000", "EPS", "ICO"])
def test_other_formats_reach_no_decoder(kind):
    with pytest.raises(NotAPictureError, match="known format"):
        decode(encoded(PICTURE, kind))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
@pytest.mark.parametrize("orientation", STORED)
def test_pictures_are_upright_before_a_region_is_cut(kind, orientation):
    data = oriented(SMOOTH, orientation, kind)
    assert decode(data).size == (96, 64)
    assert error(data, SMOOTH[8:40, 50:90], region=Region(50, 8, 40, 32)) < 3


@pytest.mark.parametrize("orientation", [1, 3, 6, 7])
def test_a_jpeg_decoded_at_reduced_size_keeps_its_true_size_and_regions(orientation):
    large = np.asarray(Image.fromarray(SMOOTH).resize((1921, 1283), Image.Resampling.BICUBIC))
    data, region = oriented(large, orientation, "JPEG"), Region(900, 200, 1000, 1000)
    expected = np.asarray(Image.fromarray(large[200:1200, 900:1900]).resize((64, 64)))
    assert decode(data, 64 * 64).size == (1921, 1283)
    assert error(data, expected, area=64 * 64, region=region) < 1.5


@pytest.mark.parametrize(
    "write", [deep_png, tiff, lambda a: tiff(a, compression="zlib"), lambda a: tiff(a, byteorder=">")]
)
@pytest.mark.parametrize("darkness", [1, 4, 40])
@pytest.mark.parametrize("expected", [PICTURE, PICTURE[..., 0]], ids=["colour", "grey"])
def test_deep_pictures_equal_their_eight_bit_twins(write, darkness, expected):
    samples = (expected // darkness).astype(np.uint16) * 257
    assert error(write(samples), (PICTURE if expected.ndim == 3 else GREY) // darkness) == 0


def test_the_largest_sample_that_a_tiff_declares_changes_nothing():
    samples = (GREY[..., 0] // 16).astype(np.uint16) * 257
    assert error(tiff(samples, extratags=[(281, "H", 1, 4095, False)]), GREY // 16) == 0


@pytest.mark.parametrize("white", [1, 255, 3000])
@pytest.mark.parametrize("expected", [PICTURE, GREY], ids=["colour", "grey"])
def test_float_tiffs(white, expected):
    expected = expected.copy()
    expected[0, 0], expected[0, 1] = 255, 0
    samples = (expected * (white / 255)).astype(np.float32)
    samples[0, 1] = np.nan
    assert error(tiff(samples if np.ptp(expected, axis=2).any() else samples[..., 0]), expected) == 0


@pytest.mark.parametrize("primaries", [profiles.DISPLAY_P3, profiles.ADOBE_RGB])
def test_wide_colour_is_converted(primaries):
    wide = profiles.converted(PICTURE, primaries)
    assert error(encoded(wide), PICTURE) > 2
    assert error(encoded(wide, icc_profile=profiles.profile(primaries)), PICTURE) < 0.5


@pytest.mark.parametrize(
    "profile", [b"nonsense" * 40, profiles.profile(profiles.SRGB)[:150]], ids=["junk", "cut"]
)
def test_a_broken_profile_is_ignored(profile):
    assert error(encoded(PICTURE, icc_profile=profile), PICTURE) == 0


def test_cmyk_is_converted_even_with_a_profile_meant_for_rgb():
    inks = Image.fromarray(SMOOTH).convert("CMYK")
    assert (
        error(encoded(inks, "JPEG", quality=95, icc_profile=profiles.profile(profiles.ADOBE_RGB)), SMOOTH) < 2
    )


@pytest.mark.parametrize("area", [None, 3000])
def test_hidden_pixels_have_no_effect(area):
    alpha = np.where(np.hypot(*np.ogrid[-32:32, -48:48]) < 30, 255, 0).astype(np.uint8)
    one, other = (
        np.dstack([np.where(alpha[..., None], PICTURE, ground), alpha]) for ground in (~PICTURE, 0 * PICTURE)
    )
    assert error(encoded(one), decode(encoded(other), area).pixels, area=area) == 0


def test_a_palettes_transparent_colour_has_no_effect():
    picture = Image.fromarray(PICTURE).quantize(16)
    before = decode(encoded(picture, transparency=0)).pixels
    picture.putpalette([255, 0, 255, *picture.getpalette()[3:]])
    assert error(encoded(picture, "GIF", transparency=0), before) == 0


@pytest.mark.parametrize(
    ("depth", "colour_type", "hidden", "row"),
    [(4, 0, b"\0\x0e", b"\xe3"), (16, 2, b"\x90\x10" * 3, b"\x90\x10" * 3 + b"\x33" * 6)],
    ids=["4-bit grey", "16-bit colour"],
)
def test_a_transparent_colour_is_hidden_at_any_depth(depth, colour_type, hidden, row):
    header = struct.pack(">IIBBBBB", 2, 1, depth, colour_type, 0, 0, 0)
    data = png_chunks({b"IHDR": header, b"tRNS": hidden, b"IDAT": zlib.compress(b"\0" + row)})
    assert error(data, np.full((1, 2, 3), 0x33)) == 0


def test_a_transparent_margin_is_trimmed():
    ground = Image.new("RGBA", (500, 400))
    with pytest.raises(UnusablePictureError, match="fully transparent"):
        decode(encoded(ground), trim=True)
    ground.paste(Image.fromarray(PICTURE), (200, 100))
    assert error(encoded(ground), PICTURE, area=96 * 64, trim=True) == 0


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "BMP", "GIF"])
@pytest.mark.parametrize("share", [0.02, 0.6])
@pytest.mark.filterwarnings("ignore::UserWarning")  # Pillow warns of a cut TIFF before it fails.
def test_a_cut_file_is_refused(kind, share):
    data = encoded(PICTURE, kind)
    with pytest.raises(NotAPictureError, match="damaged"):
        decode(data[: int(len(data) * share)])


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_a_decoded_picture_carries_nothing_of_its_files_metadata(kind):
    exif = Image.Exif()
    exif[ExifTags.Base.Make] = "private"
    data = encoded(PICTURE, kind, exif=exif, icc_profile=profiles.profile(profiles.ADOBE_RGB))
    saved = encoded(decode(data).image)
    assert b"private" not in saved
    assert b"iCCP" not in saved


def test_a_region_outside_the_picture_is_refused():
    with pytest.raises(InvalidRequestError, match="96×64"):
        decode(encoded(PICTURE), region=Region(90, 0, 7, 10))


def test_large_decodes_wait_for_each_other():
    entered = threading.Event()

    def second():
        with budget.reserve(8000, 9000, 12):
            entered.set()

    with budget.reserve(8000, 9000, 12):
        (thread := threading.Thread(target=second)).start()
        assert not entered.wait(0.2)
    thread.join()
    assert entered.is_set()
    with pytest.raises(TooLargeError), budget.reserve(20_000, 20_000, 1):
        pass
