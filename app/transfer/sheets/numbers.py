"""Read numbers as people write them: with either decimal mark, thousands marks and currency signs."""

import re
from typing import NamedTuple

from ...errors import InvalidRequestError

Number = int | float
_MAX_DIGITS = 15
"""A longer row of digits is a code, and a float would not keep it."""
_SPACERS = " \u00a0\u202f\u2009'\u2019"
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {0xFFE5: ord("¥")}
"""East Asian keyboards type full-width digits and marks."""
_FORMS = {
    mark: re.compile(
        rf"(?P<whole>0|[1-9]\d*|[1-9]\d{{0,2}}(?P<gap>[{other}{_SPACERS}])\d{{3}}(?:(?P=gap)\d{{3}})*)?"
        rf"(?:[{mark}](?P<fraction>\d+))?(?P<power>[eE](?:-\d\d?|\+0?\d|\+10))?",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}
_CURRENCY = (
    r"[A-Z]{0,2}\$|[£¥\u20a0-\u20c0฿]|kr\.?|zł|Kč|Ft|Fr\.|lei|Rs\.?"
    r"|USD|EUR|GBP|CHF|CAD|AUD|NZD|JPY|CNY|INR|SEK|NOK|DKK|PLN|CZK|HUF|RON|TRY|BRL|MXN|ZAR|AED"
)
_AMOUNT = re.compile(
    rf"(?P<minus>[-\u2212])?(?:(?P<before>{_CURRENCY})\s?(?P<inner>[-\u2212])?)?"
    rf"(?P<digits>[0-9.,][0-9.,eE+{_SPACERS}-]{{0,40}}?)(?:[.,][-\u2013])?(?:\s?(?P<after>{_CURRENCY}))?"
)
SHORTENED = re.compile(r"\d(?:[.,]\d+)?E\+(?:1[1-9]|[2-9]\d)")
"""What Excel makes of a barcode."""


class Reading(NamedTuple):
    """What a text could mean."""

    by_mark: dict[str, Number]
    """Its value under each decimal mark with which it is a number."""
    currency: str

    @property
    def is_doubtful(self) -> bool:
        """Whether the mark matters, as in `1.250`."""
        return len(set(self.by_mark.values())) > 1


def read(text: str) -> Reading | None:
    """None if the text is no number. A leading zero, a plus sign or a unit makes it a code or a word."""
    if not (amount := _AMOUNT.fullmatch(text.translate(_NARROW))):
        return None
    sign = -1 if amount["minus"] or amount["inner"] else 1
    by_mark = {mark: sign * value for mark in _FORMS if (value := _value(amount["digits"], mark)) is not None}
    return Reading(by_mark, amount["before"] or amount["after"] or "") if by_mark else None


def _value(text: str, mark: str) -> Number | None:
    form = _FORMS[mark].fullmatch(text)
    if form is None or not (form["whole"] or form["fraction"]):
        return None
    digits = re.sub(r"\D", "", form["whole"] or "0")
    if len(digits) > _MAX_DIGITS:
        return None
    value = float(f"{digits}.{form['fraction'] or 0}{form['power'] or ''}")
    return int(value) if value.is_integer() and value < 10**_MAX_DIGITS else value


def typed_number(text: str) -> Number | None:
    """The number that someone typed, if it is one. A lone point is a decimal mark, as in a comma CSV."""
    if (reading := read(text.strip())) is None:
        return None
    if reading.is_doubtful and "." not in text and not reading.currency.endswith(("$", "£")):
        one, other = sorted(reading.by_mark.values())
        raise InvalidRequestError(f"{text} could mean {one} or {other}. Type one of those.")
    return next(iter(reading.by_mark.values()))
