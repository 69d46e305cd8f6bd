"""Which language a note or a question is in, told by its script, its function words and its letters."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from whoosh.lang.stopwords import stoplists

from vault_memory.index.analysis import fold, terms_of
from vault_memory.index.english import FUNCTION_WORDS
from vault_memory.model.limits import QUERY_CHARACTERS

ENGLISH, OTHER = "english", "other"
"""A language of the Latin script has the name of its stemmer, or else is `OTHER`. Any other has its script's name."""
_ONE_SCRIPT = dict.fromkeys(("hiragana", "katakana", "katakana-hiragana", "halfwidth", "ideographic"), "cjk")
_CODES = {"da": "danish", "de": "german", "es": "spanish", "fi": "finnish", "fr": "french", "hu": "hungarian"}
_CODES |= {"it": "italian", "nl": "dutch", "no": "norwegian", "pt": "portuguese", "sv": "swedish", "tr": "turkish"}
_MORE_WORDS = {
    "french": "les cette cet comment pourquoi quel quelle quels quelles quand où ils elles être avoir peut plus sans",
    "german": "wann warum wer wieso welchem darf kannst beim",
    "spanish": "cómo cuándo dónde cuál puedo puede",
    "catalan": "els les amb per que una del dels com més aquest aquesta però també són quan què no es al de la el en",
    "czech": "se na je že to jak ale pro jsou jsem nebo který která které když také není být jako co do za od po kde",
    "indonesian": "yang dan di ke dari untuk dengan ini itu tidak adalah pada akan atau juga saya kami bisa apa dalam",
    "polish": "się na jest nie że do to jak ale dla są oraz lub który która które gdy także być jako czy od po przez",
    "romanian": "și în la cu de pe este sunt nu care pentru din că să un sau dar mai cum când unde acest această ce",
}
_WORDS = {ENGLISH: FUNCTION_WORDS} | {
    language: frozenset(map(fold, (*stoplists.get(code, ()), *_MORE_WORDS.get(language, "").split())))
    for language, code in (dict.fromkeys(_MORE_WORDS) | {name: code for code, name in _CODES.items()}).items()
}
_RUSSIAN = frozenset(map(fold, stoplists["ru"]))
_LETTERS = {"czech": "řěů", "polish": "łąęśż", "turkish": "ğış", "romanian": "șță", "hungarian": "őű", "danish": "æø"}
_LETTERS |= {"swedish": "å", "portuguese": "ãõ", "spanish": "ñ¿¡", "german": "äöüß", "french": "éèêàçœ"}
"""The first language whose letters a text has is the likeliest."""
_SPECIAL = re.compile(f"[{''.join(_LETTERS.values())}]")
_ACCENTED = re.compile("[À-ÖØ-öø-ɏḀ-ỿ]")
_NOT_PROSE = re.compile(r"(?<!\S)(?:--?\w[!-~]*|[!-~]{0,200}?\w[./_=@:]+\w[!-~]*)|`[^`\n]{1,200}`", re.ASCII)
_LEAST_SHARE = 0.06
"""The least share of a text's words that tells its language. Prose has several times as many function words."""
_ENOUGH_TO_TELL = 30


def _speakers() -> dict[str, list[str]]:
    """The languages in which each term is a function word. One letter alone may be anything."""
    speakers = defaultdict(list)
    for language, words in _WORDS.items():
        for term in {term for word in words if len(word) > 1 for term in terms_of(word)}:
            speakers[term].append(language)
    return dict(speakers)


_SPEAKERS = _speakers()


class Languages(NamedTuple):
    main: str | None = None
    """None if the text does not tell."""
    stemmed: str | None = None
    """The language of the Latin script, other than English, that all or part of it seems to be in."""

    @property
    def is_foreign(self) -> bool:
        return self.main not in (None, ENGLISH)


def languages_of(text: str) -> Languages:
    """The languages of a question or a task. They are cached, since one search asks several times."""
    return _of_start(text[:QUERY_CHARACTERS])


@lru_cache(maxsize=256)
def _of_start(text: str) -> Languages:
    return languages_by_counts(text, Counter(terms_of(text)))


def languages_by_counts(text: str, counts: Mapping[str, int]) -> Languages:
    """`counts` says how often the text has each term."""
    total, (votes, kinds) = sum(counts.values()), _votes(counts)
    foreign = max((count for language, count in votes.items() if language != ENGLISH), default=0)
    if foreign >= _LEAST_SHARE * total and (foreign > votes.get(ENGLISH, 0) or not text.isascii()):
        # The pieces of addresses, options and dotted names, such as `com`, `la` and `os`, are no words.
        votes, kinds = _votes(counts := Counter(terms_of(_NOT_PROSE.sub(" ", text))))
        total = sum(counts.values())
    english, letters = votes.pop(ENGLISH, 0), set() if text.isascii() else set(_SPECIAL.findall(text.lower()))
    lettered = [language for language, own in _LETTERS.items() if letters.intersection(own)]
    best = max(sorted(votes), key=lambda language: (votes[language], language in lettered), default=None)
    if best and (
        votes[best] < _LEAST_SHARE * total or kinds[best] + (best in lettered) < 2 + (total > 2 * _ENOUGH_TO_TELL)
    ):
        best = None
    if best and votes[best] > english:
        main: str | None = best
    elif english and english >= _LEAST_SHARE * total:
        # English has many of other languages' function words, so a part in another shows only by its letters.
        main, best = ENGLISH, best if best in lettered else None
    else:
        main, best = OTHER if _is_accented(text, total) else None, next(iter(lettered), None)
    return Languages(main if text.isascii() else _other_script(counts, total) or main, best)


def _votes(counts: Mapping[str, int]) -> tuple[defaultdict[str, int], defaultdict[str, int]]:
    """By language, how many of its function words there are, and how many different ones."""
    votes, kinds = defaultdict[str, int](int), defaultdict[str, int](int)
    for term in filter(_SPEAKERS.__contains__, counts):
        for language in _SPEAKERS[term]:
            votes[language] += counts[term]
            kinds[language] += 1
    return votes, kinds


def _is_accented(text: str, words: int) -> bool:
    return words >= _ENOUGH_TO_TELL and not text.isascii() and len(_ACCENTED.findall(text)) > 2 * _LEAST_SHARE * words


def _other_script(counts: Mapping[str, int], total: int) -> str | None:
    """Texts in other scripts are often full of English names, so a third of the words is enough."""
    scripts = Counter[str]()
    for term in (term for term in counts if not term[:1].isascii()):
        scripts[_script_of(term[0])] += counts[term]
    return next((one for one, count in scripts.most_common() if one not in ("", "latin") and 3 * count > total), None)


@lru_cache(maxsize=8192)
def _script_of(letter: str) -> str:
    script = unicodedata.name(letter, "").partition(" ")[0].lower() if letter.isalpha() else ""
    return _ONE_SCRIPT.get(script, script)


def function_words(language: str | None) -> frozenset[str]:
    """A language's function words, folded. Those of English and Russian count in any text."""
    return _ALL[language if language in _ALL else ENGLISH]


def function_words_for(text: str) -> frozenset[str]:
    """The function words of the language that a question or a task is in."""
    return function_words(languages_of(text).main)


_ALL = {language: words | FUNCTION_WORDS | _RUSSIAN for language, words in _WORDS.items()}
