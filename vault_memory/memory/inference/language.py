"""Whether the English cues apply to a text."""

import re

from vault_memory.memory.inference.ordinary import words

_WORD = re.compile(r"[^\W\d_]+")
_ENGLISH = words(
    "the an of to and or is are was were be it we you that this for with on at by from not never must should",
    "has have use uses when if because",
)
_FOREIGN = words(
    "der die das den dem und ist sind nicht nie wir ich ein eine mit von auf wird werden haben uns zu im bitte",
    "le la les des du une est sont pas ne nous je et pour dans avec sur que qui jamais",
    "el los las del una es por para con se en de nunca siempre hemos y os um uma em com foi",
    "il di che non per sono della gli het een niet van voor wij zijn och att inte som det ikke og er vi",
    "nie jest na ve bir bu yang dan untuk tidak",
)


def is_english(text: str) -> bool:
    """False if the small words of other languages, and words in other alphabets, outweigh English ones.

    Terse notes often have none of either, and count as English.
    """
    found = _WORD.findall(text.lower())
    foreign = sum(word in _FOREIGN or not word.isascii() for word in found)
    english = sum(word in _ENGLISH for word in found)
    return foreign <= english or (foreign == 1 and len(found) > 3)
