"""The vectors of a surface: one to search with, or several to store."""

import numpy as np

from ..arrays import Floats
from ..features import Descriptor, palette
from ..features.picture import Picture
from ..lazy import lazy
from . import views
from .surface import Surface
from .survey import Survey

_CLOSER_PATCHES = 144
"""A query's second view does as well with these as with 196, and takes 0.7 of the time."""


class Described:
    """One surface of a surveyed picture. Descriptors share its views, and each view is made only once."""

    def __init__(self, survey: Survey, surface: Surface) -> None:
        self.survey, self.surface = survey, surface
        self._image = survey.photo.image

    @lazy
    def _rectangle(self) -> Picture:
        if self.surface is self.survey.whole:
            return views.folded(self.survey.picture.pixels)
        return views.rectangle(self._image, self.surface)

    @lazy
    def _masked(self) -> Picture:
        return (
            self.survey.picture
            if self.surface is self.survey.whole
            else views.masked(self._image, self.surface)
        )

    def vector(self, descriptor: Descriptor) -> Floats:
        """All of the surface, as it is seen."""
        return descriptor.describe(self._masked if descriptor.uses_network else self._rectangle)

    def query(self, descriptor: Descriptor) -> Floats:
        """The vector to search with.

        A surface within a scene is mostly far off and at a slant, so a closer view is blended in.
        """
        if self.surface is self.survey.whole or not descriptor.uses_network:
            return self.vector(descriptor)
        return descriptor.blend([self.vector(descriptor), descriptor.describe(self._closer)])

    def stored(self, descriptor: Descriptor) -> Floats:
        """A descriptor's `stored_vectors`, end to end.

        The first is the surface as it is. A second is the blend of that with closer and turned views and with
        the surface laid as a floor, which is nearer to a photo taken from another distance or at a slant.
        """
        first = self.vector(descriptor)
        if descriptor.stored_vectors == 1:
            return first
        return np.concatenate([first, descriptor.blend([first, *map(descriptor.describe, self._poses)])])

    def palette(self) -> bytes:
        """The surface's main colours."""
        return palette.measure(self._rectangle.pixels)

    def further_views(self, descriptor: Descriptor) -> Floats:
        """What a second opinion needs beside the stored vector: a closer view, and one laid as a floor."""
        half, *_, laid = self._poses
        return np.stack([descriptor.describe(views.filled(half)), descriptor.describe(laid)])

    def for_opinion(self, descriptor: Descriptor) -> Floats:
        """The vector that a second opinion is asked about."""
        is_whole = self.surface is self.survey.whole
        return descriptor.describe(self._rectangle if is_whole else views.inner(self._image, self.surface))

    @lazy
    def _poses(self) -> list[Picture]:
        half, quarter, most = (views.masked(self._image, self.surface, zoom=zoom) for zoom in (2, 4, 1.3))
        return [half, quarter, views.turned(most), views.laid(self._image, self.surface)]

    @lazy
    def _closer(self) -> Picture:
        return views.masked(
            self._image, self.surface, patches=_CLOSER_PATCHES, zoom=1.75, stretch=1.5, nearest=True
        )
