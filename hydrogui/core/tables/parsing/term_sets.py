"""`TermSet`: a multilingual word list that is matched without compiling a regular expression."""

import re
import unicodedata
from functools import lru_cache

from hydrogui.core.tables.parsing.header_terms import normalize_words

_FIRST_UNSPACED_CHARACTER = "\u2e80"  # Chinese, Japanese and Korean terms match anywhere in a word
_SCRIPT_BOUNDARY = re.compile(r"(?<=[\x21-\u2e7f])(?=[^\x00-\u2e7f])|(?<=[^\x00-\u2e7f])(?=[\x21-\u2e7f])")
_WITHOUT_DIACRITICS = dict.fromkeys(range(0x300, 0x370)) | str.maketrans({"ß": "ss", "ø": "o", "ł": "l", "ı": "i"})


@lru_cache(maxsize=4096)
def fold_words(text: str) -> str:
    """Like `normalize_words`, but without diacritics, and with a space between Latin and Chinese characters."""
    words = normalize_words(text)
    if words.isascii():
        return words
    folded = unicodedata.normalize("NFC", unicodedata.normalize("NFD", words).translate(_WITHOUT_DIACRITICS))
    return _SCRIPT_BOUNDARY.sub(" ", folded)


class TermSet:
    """Whitespace-separated terms, spelled as by `fold_words`.

    `rain*` is a prefix, `*flow` a suffix and `dew_point` a phrase. A word also matches with trailing digits.
    """

    def __init__(self, text: str) -> None:
        terms = text.split()
        self._words = frozenset(terms)
        self._prefixes = tuple(term[:-1] for term in terms if term.endswith("*"))
        self._suffixes = tuple(term[1:] for term in terms if term.startswith("*"))
        self._phrases = [f" {term.replace('_', ' ')} " for term in terms if "_" in term]
        self._substrings = sorted((term for term in terms if term >= _FIRST_UNSPACED_CHARACTER), key=len, reverse=True)

    def remove_from(self, words: str) -> str:
        """Return the folded `words` without these terms."""
        words = f" {words} "
        for term in self._phrases if words.isascii() else (*self._phrases, *self._substrings):
            words = words.replace(term, " ")
        return " ".join(word for word in words.split() if not self._contains(word))

    def occurs_in(self, words: str) -> bool:
        return self.remove_from(words) != words

    def _contains(self, word: str) -> bool:
        if word in self._words or word.startswith(self._prefixes) or word.endswith(self._suffixes):
            return True
        return word[-1].isdigit() and len(stem := word.rstrip("0123456789")) > 2 and stem in self._words
