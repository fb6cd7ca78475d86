"""From an image file or an array to what a viewer would show: uint8 RGB, ``(height, width, 3)``."""

import io
import math
import threading
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image, ImageCms, ImageOps
from PIL.TiffImagePlugin import BITSPERSAMPLE, PHOTOMETRIC_INTERPRETATION

from .._core.checks import Array, as_array
from .._core.text import plain

type ValueRange = tuple[float, float] | None

MAX_PIXELS = 80_000_000
DARK = 16  # the brightest level of 12 bits that were read as 16
LAYOUTS = ("NHW", "NHWC", "NCHW", "RGBA", "features")
# Pillow knows many more, and hands some to other programs. These it decodes itself.
FORMATS = ("PNG", "JPEG", "WEBP", "TIFF", "BMP", "GIF", "PPM", "AVIF", "JPEG2000")
_OPENING = threading.Lock()  # catch_warnings is not safe in two threads at once


@dataclass(frozen=True)
class Reading:
    """The user's word on how to read images: the options of ``load_images``."""

    value_range: Any = None
    layout: str | None = None
    center_crop: bool = False
    clip: bool = False

    def __post_init__(self) -> None:
        if self.layout not in (None, *LAYOUTS):
            raise ValueError(f"layout must be one of {', '.join(LAYOUTS)}, got {self.layout!r}")
        if self.value_range is not None:
            ends = as_array(self.value_range, "value_range").astype(float)
            if ends.shape != (2,) or not -math.inf < ends[0] < ends[1] < math.inf:
                raise ValueError(
                    f"value_range must be (black, white), rising, got {self.value_range!r}"
                )
            object.__setattr__(self, "value_range", tuple(ends.tolist()))


def decode(data: bytes, file: object, how: Reading) -> tuple[Array, str]:
    """The pixels of a file's contents, and its format, whatever its suffix claims."""
    try:
        with _OPENING, warnings.catch_warnings(action="ignore"):  # our own limit follows
            picture = Image.open(io.BytesIO(data), formats=FORMATS)
        kind = "JPEG" if picture.format == "MPO" else str(picture.format)  # MPO: a phone's JPEG
        return from_picture(picture, how), kind
    except Exception as error:  # damaged files make Pillow's decoders raise all manner of things
        unknown = isinstance(error, Image.UnidentifiedImageError)
        reason = f"it is damaged, or none of {', '.join(FORMATS)}" if unknown else error
        if isinstance(error, Image.DecompressionBombError):
            reason = f"it has far more than {MAX_PIXELS:,} pixels"
        advice = "" if "value_range" in str(reason) else "; replace or remove that file"
        raise ValueError(plain(f"cannot read {file}: {reason}{advice}")) from error


def from_picture(picture: Image.Image, how: Reading) -> Array:
    """A Pillow image upright, in 8 bits and on white."""
    check_size(picture.height, picture.width)
    sixteen_bits = picture.mode.startswith("I;16") or (picture.mode, picture.format) == ("I", "PPM")
    tags = getattr(picture, "tag_v2", {})  # a TIFF may use 12 of the 16 bits, or have 0 for white
    tiles = [tile[3] for tile in getattr(picture, "tile", ())]
    ranged = how.value_range is not None and how.value_range[1] > 1  # else meant for floats
    if ranged and not sixteen_bits and ";16" in str(tiles) and 255 < how.value_range[1] < 65535:
        raise ValueError("value_range cannot apply to 16-bit colour files; pass them as an array")
    picture = ImageOps.exif_transpose(picture)
    if sixteen_bits or picture.mode in ("I", "F"):  # convert() would clip these at 255
        levels = np.asarray(picture)
        if sixteen_bits and not ranged:
            how = Reading((0, 2 ** tags.get(BITSPERSAMPLE, [16])[0] - 1))
        grey = from_array(levels[..., None], how)
        grey = 255 - grey if tags.get(PHOTOMETRIC_INTERPRETATION) == 0 else grey
        grey[levels == picture.info.get("transparency", -1)] = 255
        return grey
    if picture.mode == "CMYK" and (profile := picture.info.get("icc_profile")):
        profiles = io.BytesIO(profile), ImageCms.createProfile("sRGB")
        return np.array(ImageCms.profileToProfile(picture, *profiles, outputMode="RGB"))
    if picture.has_transparency_data:
        return from_array(np.asarray(picture.convert("RGBA")), Reading())
    return np.array(picture.convert("RGB"))


def from_array(image: Array, how: Reading) -> Array:
    """One ``(height, width, channels)`` array of grey, RGB or RGBA values, as a new array."""
    if image.dtype != np.uint8 or how.value_range is not None:
        low, high = black_and_white(image.dtype, how.value_range)
        check_range(image[None], how)
        levels = (image.astype(np.float64) - low) * (255 / (high - low))
        image = np.rint(levels).clip(0, 255).astype(np.uint8)
    if image.shape[2] == 4:
        colour, alpha = image[..., :-1].astype(np.uint16), image[..., -1:].astype(np.uint16)
        image = ((colour * alpha + 255 * (255 - alpha) + 127) // 255).astype(np.uint8)
    return image.repeat(3, axis=2) if image.shape[2] == 1 else np.array(image, order="C")


def cropped(image: Array, how: Reading) -> Array:
    """The largest square at the centre, if that was asked for."""
    if not how.center_crop:
        return image
    side = min(image.shape[:2])
    top, left = ((length - side) // 2 for length in image.shape[:2])
    return np.ascontiguousarray(image[top : top + side, left : left + side])


def check_size(height: int, width: int) -> None:
    """Refuse an image that has no pixels or too many, before they are decoded."""
    if not 0 < height * width <= MAX_PIXELS:
        raise ValueError(f"images must have 1 to {MAX_PIXELS:,} pixels, got {width}x{height}")


def black_and_white(dtype: np.dtype, value_range: ValueRange = None) -> tuple[float, float]:
    """The values that mean black and white in an array of that type."""
    low, high = value_range or (0, 1 if dtype.kind in "bf" else 255)
    for_another_set = dtype == np.uint8 and (low < 0 or high > 255)
    return (0, 255) if for_another_set else (low, high)


def check_range(batch: Array, how: Reading) -> float:
    """The brightest level out of 255, once it is certain that the values fit their range."""
    low, high = black_and_white(batch.dtype, how.value_range)
    least, most = float(batch.min()), float(batch.max())
    if not math.isfinite(least + most):
        row = next(i for i, part in enumerate(batch) if not np.isfinite(part).all())
        where = f", first in row {row}" * (len(batch) > 1)
        raise ValueError(f"images hold NaN or infinity{where}; remove or remake that image")
    slack = (high - low) / 512  # under half a grey level, so it rounds to black or white
    fits = low - slack <= least and most <= high + slack
    if how.clip and not fits:  # clipping must not hide a range that was never given
        beyond = (np.abs(x - x.astype(float).clip(low, high)).mean() for x in batch)
        fits = how.value_range is not None or max(beyond) <= (high - low) / 10
    if not fits:
        raise ValueError(
            f"images hold values from {least:g} to {most:g}, outside {low:g} to {high:g}; say what "
            "black and white are with value_range= (--value-range), such as (-1, 1) or (0, 255)"
            + ("" if how.clip else ", or cut off overshoot with clip=True (--clip)")
        )
    return (most - low) * 255 / (high - low)


def channels_last(batch: Array, how: Reading) -> Array:
    """A view of a batch as NHWC. The layout is read from the shape only if one alone fits."""
    shape, layout = batch.shape, how.layout if how.layout in LAYOUTS[:3] else None
    channels = {"NHWC": shape[3], "NCHW": shape[1]} if len(shape) == 4 else {}
    fits = [name for name, count in channels.items() if count in (1, 3)]
    fits = fits or [name for name, count in channels.items() if count == 4]
    if len(shape) == 3:  # grey whatever the layout, which may be meant for the other set
        fits = ["NHW"] if layout or shape[2] != 3 else ["NHW", "a single HWC image"]
    elif layout:
        if channels.get(layout) not in (1, 3, 4):
            raise ValueError(f"layout {layout} does not fit images of shape {shape}; leave it out")
        fits = [layout]
    if not fits:
        raise ValueError(
            f"images has shape {shape}; pass NHW, NHWC or NCHW, with 1, 3 or 4 channels "
            "(pool feature maps to one row for each sample)"
        )
    if len(fits) > 1:
        raise ValueError(
            f"images of shape {shape} have an ambiguous layout, {' or '.join(fits)}; "
            f"pass layout= (--layout), one of {', '.join(LAYOUTS[:3])}"
        )
    batch = batch[..., None] if fits == ["NHW"] else batch
    batch = batch.transpose(0, 2, 3, 1) if fits == ["NCHW"] else batch
    check_size(*batch.shape[1:3])
    if batch.shape[3] == 4 and how.layout != "RGBA":
        if batch[..., 3].min() < (white := black_and_white(batch.dtype, how.value_range)[1]):
            raise ValueError(
                f"images of shape {shape} have a fourth channel that is not all {white:g}: it may "
                "be transparency, or data such as infrared or latents. For transparency pass "
                'layout="RGBA" (--layout RGBA); otherwise choose three channels, or pass features'
            )
        return batch[..., :3]
    return batch


def warn_if_dark(brightest: float) -> None:
    """Question a set in which no pixel is much more than black."""
    if brightest <= 1:
        message = (
            "the images hold only 0 and 1 out of 255: probably floats in 0…1 that were cast to "
            "integers too early; pass the floats, or value_range=(0, 1) for a binary array"
        )
    else:
        message = (
            f"the images are nearly black, with no pixel above {brightest:.0f} of 255; if they use "
            "only part of their range, such as 12 of 16 bits, pass value_range= (--value-range)"
        )
    if brightest < DARK + 0.5:
        warnings.warn(message, stacklevel=3)
