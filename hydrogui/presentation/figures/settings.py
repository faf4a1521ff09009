"""The size and file formats of printed figures."""

from dataclasses import dataclass
from numbers import Real

from hydrogui.core.decomposition import validate_choice
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _

FIGURE_FORMATS = ("pdf", "svg", "png", "tiff")
WIDTH_RANGE, FONT_SIZE_RANGE = (60, 300), (5, 14)
_MIN_WIDTH_PER_POINT = 8  # mm of figure width per point of font size, below which the labels leave no room for data


@dataclass(frozen=True)
class FigureSettings:
    figure_width: float = 170.0  # mm; a journal's single column is about 85
    font_size: float = 8.0  # points
    formats: tuple[str, ...] = FIGURE_FORMATS

    def __post_init__(self) -> None:
        for name, (low, high) in (("figure_width", WIDTH_RANGE), ("font_size", FONT_SIZE_RANGE)):
            if not isinstance(value := getattr(self, name), Real) or not low <= float(value) <= high:
                message = _("{name} must be a number from {low:g} to {high:g}, not {value}.")
                raise InputError(message.format(name=name, low=low, high=high, value=value))
        if self.figure_width < (minimum := _MIN_WIDTH_PER_POINT * self.font_size):
            message = _(
                "A font size of {size:g} points needs a figure width of at least {minimum:g} mm, not {width:g}."
            )
            raise InputError(message.format(size=self.font_size, minimum=minimum, width=self.figure_width))
        object.__setattr__(self, "formats", tuple(dict.fromkeys(name.lower() for name in self.formats)))
        for name in self.formats or ("''",):
            validate_choice("formats", name, FIGURE_FORMATS)
