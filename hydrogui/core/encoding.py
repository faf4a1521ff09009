"""Text encoding detection for every text file that users supply."""

import re

lazy import chardet

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252")
_HEAD_BYTES = 200_000
_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0e-\x1f]")
# chardet cannot tell these encodings apart from one header row, but each spells these words with other bytes.
_HEADER_WORDS = {
    "gb18030": "流量 径流 水位 雨量 降水 日期 时间 年份 月份",
    "cp1251": "Дата дата ДАТА Месяц асход РАСХОД ровень садки итрата",
    "big5": "流量 水位 雨量 日期",
    "cp932": "流量 水位 雨量 降水 日付",
    "cp949": "유량 수위 강수 일자 날짜",
}
_CYRILLIC_WORD = re.compile(rb"(?<![a-zA-Z\x80-\xff])[\xc0-\xff]{3,}(?![a-zA-Z\x80-\xff])")  # in cp1251


def _find_encoding_of_header_words(head: bytes) -> str:
    if _CONTROL_BYTES.search(head):
        return ""
    for encoding, words in _HEADER_WORDS.items():
        if any(word.encode(encoding) in head for word in words.split()):
            return encoding
    return ""


def detect_encoding(data: bytes) -> str:
    """Return the name of the codec that decodes `data`."""
    if data.isascii() and not _CONTROL_BYTES.search(data, 0, _HEAD_BYTES):
        return "utf-8"  # importing chardet takes longer than reading most files
    # chardet scores only the start of its input, so after an ASCII head it receives just the non-ASCII words.
    if (head := data[:_HEAD_BYTES]).isascii() and b"\0" not in head:
        lines = () if data.isascii() else (line for line in data.splitlines() if not line.isascii())
        words = dict.fromkeys(word for line in lines for word in re.split(rb'[\s,;"]', line) if not word.isascii())
        data = b" ".join(words) + b"\n" if words else head
    if evident := _find_encoding_of_header_words(data[:_HEAD_BYTES]):
        return evident
    encoding = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=max(len(data), 1))["encoding"]
    if encoding is None:
        raise InputError(_("The file contains binary data, not text."))
    if encoding == "Windows-1252":  # Western words do not consist of accented letters alone
        cyrillic_words = _CYRILLIC_WORD.findall(head := data[:_HEAD_BYTES])
        if 2 * sum(map(len, cyrillic_words)) > len(head.translate(None, bytes(range(128)))):
            return "cp1251"
    return encoding.lower()


def decode_text(data: bytes, encoding: str = "") -> str:
    """Decode `data` without its byte-order mark. Raises `UnicodeError` if `encoding` is given and does not fit."""
    return data.decode(encoding or detect_encoding(data)).removeprefix("\ufeff")
