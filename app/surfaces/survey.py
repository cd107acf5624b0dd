"""Find the surfaces of one picture."""

import math

import numpy as np
from PIL import Image

from .. import schemas
from ..arrays import Mask
from ..features.fitted import robust
from ..features.picture import SMALLEST_SIDE, Picture
from ..imaging.decode import Decoded, Encoded, decode
from ..imaging.region import Mark, Point, Region
from ..lazy import lazy
from . import cells, margins, views
from .kinds import Layout
from .segmentation import enclosing, segment
from .surface import Box, Surface

DETAIL_AREA = 720 * 720
"""Pictures are decoded to at least this many pixels, so that the weave of a small surface survives."""
_NEARLY_ALL = 0.92
"""A material that covers this share of a picture fills it."""
_LEAST_MATERIAL = 0.45
_CLOSE_UP = 0.42
"""Around a point, a square is surveyed again whose side is this share of the picture's."""
_LARGE_SURFACE = 0.15


class Survey:
    """A decoded picture, and the surfaces in it. Each step is worked out when it is first needed.

    With `network`, the surface head finds them. Without, plain margins are trimmed, and a picture is split
    only when a point or all its surfaces are asked for. `as_it_is` takes the whole picture for one surface.
    """

    def __init__(self, photo: Decoded, *, network: bool, as_it_is: bool = False) -> None:
        self.photo, self.network, self._as_it_is = photo, network, as_it_is
        box: Box = (0, 0, *photo.image.size)
        self.untrimmed = views.cut_out(photo.image, box)
        """All of the picture, at the descriptors' working size."""
        self.picture = Picture(self.untrimmed)
        """All that is left within the margins. Describing it shares the network's work with the survey."""
        self._inside_margins: tuple[slice, slice] | None = None
        if not as_it_is:
            box = self._trim(box)
        self.whole = Surface.filling(box)

    @classmethod
    def of_file(cls, data: Encoded, mark: Mark | None, *, network: bool) -> "Survey":
        """Decode a file. A region is cut out, and taken as it is."""
        region = mark if isinstance(mark, Region) else None
        return cls(
            decode(data, DETAIL_AREA, region, trim=True, at_least=True),
            network=network,
            as_it_is=region is not None,
        )

    def _trim(self, box: Box) -> Box:
        pixels = self.untrimmed
        rows, columns = margins.trim(pixels, rectangles_only=self.network)
        if pixels[rows, columns].shape == pixels.shape:
            return box
        across, down = box[2] / pixels.shape[1], box[3] / pixels.shape[0]
        inner = columns.start * across, rows.start * down, columns.stop * across, rows.stop * down
        if min((trimmed := views.cut_out(self.photo.image, inner)).shape[:2]) < SMALLEST_SIDE:
            return box
        self.picture = Picture(trimmed)
        self._inside_margins = rows, columns
        return inner

    @lazy
    def _cells(self) -> cells.Cells:
        return cells.by_network(self.picture) if self.network else cells.by_statistics(self.picture)

    def probability(self, layout: Layout) -> float:
        """How likely the picture is to be laid out so. Without the network, each is taken for a texture."""
        if self._as_it_is or not self.network:
            return float(layout == Layout.TEXTURE)
        return float(self._cells.layouts[layout])

    @property
    def lettered(self) -> bool:
        """Whether the picture carries lettering, a logo or a watermark."""
        return self._cells.lettered

    @property
    def materials(self) -> list[Surface]:
        """The `surfaces` that are not backdrops or clutter. The most prominent always counts."""
        first, *others = self.surfaces
        return [first, *(surface for surface in others if surface.material > _LEAST_MATERIAL)]

    @lazy
    def surfaces(self) -> list[Surface]:
        """All of the picture, shared out among its surfaces, the most prominent first."""
        if self._as_it_is:
            return [self.whole]
        if self._cells.is_one_material:
            return [self._visible_whole]
        found = segment(self._cells, self.whole.box, self._backdrop)
        fills = found[0].extent.mean() > _NEARLY_ALL and self._cells.layouts.argmax() != Layout.ROOM
        return [self._visible_whole] if fills and not self.lettered else found

    @lazy
    def _backdrop(self) -> Mask | None:
        """What is transparent, or else what has the colour of a trimmed margin and is joined to it."""
        if self.photo.alpha:
            size = self.picture.pixels.shape[1::-1]
            return np.asarray(self.photo.alpha.resize(size, Image.Resampling.BOX, self.whole.box)) < 128
        # Colour alone would take the pale parts of one pale swatch for its margin. The network knows better.
        if self._inside_margins and (not self.network or self.probability(Layout.COLLAGE) > 0.5):
            return margins.backdrop(self.untrimmed, *self._inside_margins)
        return None

    @lazy
    def _visible_whole(self) -> Surface:
        """`whole`, less its backdrop."""
        if self._backdrop is None or not 1 - _NEARLY_ALL < self._backdrop.mean() < 0.8:
            return self.whole
        return enclosing(~self._backdrop, self.whole.box)

    def subject(self, mark: Mark | None = None) -> Surface:
        """The surface that a catalogue picture is of: the one at a marked point, or else the likeliest."""
        if isinstance(mark, Point):
            return self.at(mark)
        if self._as_it_is:
            return self.whole
        # Several materials side by side, as one product's picture, are a patchwork or a mosaic.
        if not self.network or self.probability(Layout.COLLAGE) > 0.5:
            return self._visible_whole
        if self.probability(Layout.TEXTURE) > 0.5 and not self.lettered:
            return self._visible_whole
        return self.surfaces[0]

    def at(self, point: Point) -> Surface:
        """The surface under a pixel of the upright picture."""
        point.check(self.photo.size)
        region, (left, top, right, bottom) = self.photo.region, self.whole.box
        x = min(max((point.x - region.x) * self.photo.image.width / region.width, left), right)
        y = min(max((point.y - region.y) * self.photo.image.height / region.height, top), bottom)
        surface = next((each for each in self.surfaces if each.contains(x, y)), self.surfaces[0])
        if (
            not self.network
            or self.probability(Layout.TEXTURE) > 0.5
            or point == self.outlined(surface).point
        ):
            return surface
        return self._close_up(x, y, surface)

    def _close_up(self, x: float, y: float, coarse: Surface) -> Surface:
        """In a room, a cushion covers only a patch or two. So the point's surroundings get a closer look."""
        left, top, right, bottom = self.whole.box
        side = min(_CLOSE_UP * math.sqrt(self.whole.area), right - left, bottom - top)
        left, top = min(max(x - side / 2, left), right - side), min(max(y - side / 2, top), bottom - side)
        box = left, top, left + side, top + side
        close = cells.by_network(Picture(views.cut_out(self.photo.image, box, (robust.SIDE, robust.SIDE))))
        fine = next(each for each in segment(close, box) if each.contains(x, y))
        # A large surface goes on beyond the close-up. It stays whole, if the closer look agrees with it.
        return (
            coarse if coarse.area > _LARGE_SURFACE * self.whole.area and fine.overlap(coarse) > 0.6 else fine
        )

    def outlined(self, surface: Surface) -> schemas.Surface:
        """A surface in pixels of the whole upright picture, as replies give it."""
        region = self.photo.region
        scale = np.array(region[2:]) / self.photo.image.size
        return schemas.Surface(
            outline=(surface.outline() * scale + region[:2]).round().astype(int).tolist(),
            point=(surface.middle() * scale + region[:2]).astype(int).tolist(),
            area=surface.area * scale.prod() / math.prod(self.photo.size),
        )
