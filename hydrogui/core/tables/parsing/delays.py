"""Recognize headers of series whose value for a month is known only some months later."""

import re
from collections.abc import Iterable

from hydrogui.core.tables.parsing.header_terms import normalize_words

MAX_DELAY_MONTHS = 99

_DELAY_TAG = re.compile(r" *\[delay (\d\d?)\]")
_THREE_MONTH_INDEX = re.compile(r"\br?oni\b|\boceanic ni[nñ]o index\b", re.ASCII)
_MOVING_MEAN = re.compile(r"\b(running|moving|cent(e?red))\b|滑动平均")
_WINDOW_MONTHS = re.compile(r"(?<!\d)(\d\d?|three|five|[三五]) ?(months?\b|mo\b|mon\b|个月)")
_NUMBERS_BY_WORD = {"three": 3, "five": 5, "三": 3, "五": 5}


def format_delay_tag(delay_months: int) -> str:
    return f" [delay {delay_months}]"


def strip_delay_tag(header: str) -> str:
    return _DELAY_TAG.sub("", header) if "[delay " in header else header


def parse_delay_tag(texts: Iterable[str]) -> int | None:
    """Return the months in the first tag such as `[delay 1]`, or None if `texts` have none."""
    return next((int(match[1]) for text in texts if (match := _DELAY_TAG.search(text))), None)


def infer_delay_months(text: str) -> int:
    """Return how far the window of the index or moving mean that `text` names extends past its middle month."""
    words = normalize_words(text)
    if _MOVING_MEAN.search(words) and "trailing" not in words and (window := _WINDOW_MONTHS.search(words)):
        return (_NUMBERS_BY_WORD.get(window[1]) or int(window[1])) // 2
    return int(bool(_THREE_MONTH_INDEX.search(words)))
