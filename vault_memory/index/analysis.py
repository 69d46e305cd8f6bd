"""Text into terms, the same way for notes and for queries.

Case and accents are folded and words are stemmed by their script. A script written without spaces becomes
overlapping pairs of characters, one pair at each position and the last character alone.
"""

import re
import threading
import unicodedata
from collections.abc import Iterable, Iterator

import regex
import Stemmer

from vault_memory.index.cache import Memo
from vault_memory.model.text import nfc, normalized

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ーｰﾞﾟ\u3099\u309a]"
_JOINERS = r"\u00ad\u200c\u200d\u2060"
# One letter keeps its signs (C++, C#), and a possessive is matched but left out.
_SIGNED = r"[A-Za-z](?:\+\+|#)(?![A-Za-z0-9])"
_WORD = regex.compile(
    rf"({_SIGNED}|[{_UNSPACED}&&[\p{{L}}\p{{M}}\p{{N}}]]+"
    rf"|[[\p{{L}}\p{{N}}]--{_UNSPACED}][[\p{{L}}\p{{N}}\p{{M}}{_JOINERS}]--{_UNSPACED}]*"
    r"|\p{Extended_Pictographic})(?:['’][sS]\b)?",
    regex.V1,
)
_ASCII_WORD = re.compile(rf"({_SIGNED}|[A-Za-z0-9]+)(?:'[sS]\b)?")
_SIGN_OR_POSSESSIVE = re.compile(r"'[sS]|\+\+|#(?<=[A-Za-z]#)")
_BARE = {code: code if chr(code).isalnum() else ord(" ") for code in range(128)}
"""ASCII text with neither a sign nor a possessive falls into the same words by this, in a third of the time."""
_IS_UNSPACED = regex.compile(_UNSPACED)
# Accents and optional vowel points. The marks of Indic scripts are part of their letters, as is that of й.
_MARKS = re.compile(rf"(?!(?<=и)\u0306)[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670\u0640\ufe0e\ufe0f{_JOINERS}]")
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ð": "d", "ی": "ي", "ک": "ك"})
_ARABIC_AND = re.compile("^[وف](?=(?:[بك]?ال|لل)...)")
"""The stemmer leaves the article on a word if a conjunction stands before it."""
LONGEST_WORD = 64
"""A longer word is indexed by its first so many characters."""
_REMEMBERED = 50_000
_STEMMERS = {"LATIN": "english", "CYRILLIC": "russian", "ARABIC": "arabic", "GREEK": "greek"}
_STEMMERS |= {"ARMENIAN": "armenian", "DEVANAGARI": "hindi", "TAMIL": "tamil"}
_LETTERS, _LATIN = regex.compile(r"[\p{L}\p{M}]+"), regex.compile(r"[\p{Latin}\p{M}]+")
_local = threading.local()


def _words(text: str) -> "re.Pattern[str] | regex.Pattern[str]":
    return _ASCII_WORD if text.isascii() else _WORD


def fold(word: str) -> str:
    """The word without case or accents."""
    if word.isascii():
        return word.lower()
    bare = _MARKS.sub("", normalized("NFKD", normalized("NFKC", word).casefold()))
    return normalized("NFC", bare).translate(_PLAIN)


def is_unspaced(word: str) -> bool:
    return not word.isascii() and _IS_UNSPACED.match(word) is not None


def _stem(word: str) -> str:
    # A ligature such as ﷺ folds to several words, and a space in a term marks it as one of `kinship`'s.
    word = fold(word[:LONGEST_WORD]).replace(" ", "")
    if word.isascii():
        return (_stemmer("english").stemWord(word) or word) if word.isalpha() else word
    script = unicodedata.name(word[0], "").partition(" ")[0]
    word = _ARABIC_AND.sub("", word) if script == "ARABIC" else word
    is_spelled = word.isalpha() or _LETTERS.fullmatch(word)
    return stem_in(language, word) if is_spelled and (language := _STEMMERS.get(script)) else word


def stem_in(language: str, word: str) -> str:
    """The word's stem in this language, folded only afterwards: a stemmer of the Latin script needs the accents."""
    return fold(_stemmer(language).stemWord(word.lower() if word.isascii() else nfc(word.lower())) or word)


def _stemmer(language: str) -> Stemmer.Stemmer:
    """A stemmer keeps state, so each thread has its own."""
    return _local.__dict__.get(language) or _local.__dict__.setdefault(language, Stemmer.Stemmer(language, 0))


def is_latin(word: str) -> bool:
    return word.isalpha() if word.isascii() else _LATIN.fullmatch(word) is not None


_spaced_term = Memo(_stem, _REMEMBERED).__getitem__


def terms_of_word(word: str) -> list[str]:
    if is_unspaced(word):
        run = normalized("NFKC", word)
        return [run[at : at + 2] for at in range(len(run))]
    return [_spaced_term(word)]


def lead_of(term: str) -> str:
    """What every ASCII word with this term starts with: stemming changes only the end (happy, happi; dying, die)."""
    term = term.partition(" ")[0]
    return term[: -2 if term.endswith("e") else -1] or term[:1]


def words_of(text: str) -> list[str]:
    if text.isascii() and not _SIGN_OR_POSSESSIVE.search(text):
        return text.translate(_BARE).split()
    return _words(text).findall(text)


def terms_of(text: str) -> list[str]:
    """The text's terms, one for each position."""
    return terms_of_words(words_of(text))


def terms_of_words(words: list[str]) -> list[str]:
    if (joined := "".join(words)).isascii() or not _IS_UNSPACED.search(joined):
        return list(map(_spaced_term, words))
    return [term for word in words for term in terms_of_word(word)]


def located_words(text: str) -> Iterator[tuple[str, int, int]]:
    return ((found[1], *found.span(1)) for found in _words(text).finditer(text))


def located_terms(text: str) -> Iterator[tuple[str, int, int]]:
    """Each term with the start and end of its characters in `text`."""
    for word, start, end in located_words(text):
        if is_unspaced(word):
            for at, term in enumerate(terms_of_word(word)):
                yield term, min(start + at, end - 1), min(start + at + 2, end)
        else:
            yield _spaced_term(word), start, end


def inflected_forms(words: Iterable[str]) -> set[str]:
    """The folded words that differ from their terms, which prefixes and corrections need."""
    return {
        form
        for word in words
        if (form := word[:LONGEST_WORD].lower() if word.isascii() else _FORMS[word]) and form != _spaced_term(word)
    }


_FORMS = Memo(lambda word: "" if is_unspaced(word) else fold(word[:LONGEST_WORD]), _REMEMBERED)
