"""Token counts with no tokenizer, on the high side.

Each byte of UTF-8 is a token, which no byte-level tokenizer exceeds, and a text has one more for its start. There
are two discounts: a letter a-z or A-Z after a space is free, and a small letter costs 1/16 where it makes one of
the pairs that English words are built from. So a text never counts more than its pieces do together.
"""

import re
import string

import numpy as np
import regex
from numpy.typing import NDArray

_WHOLE = 16
_PAIRS = """
    ab ac ad ag al am an ap ar as at au av ax ay be bl bo br bs by ca ce ch ck cl co cr cs ct cu dg di do ds du dw ea
    ec ed em eo ep eq er es et ev ew ex fe fi fo fr ft fu fy gg gh gl gn gr gs gu ha he hi ho hr hs ht ib ic id if ig
    il im in io ir is it iv iz ju kd ke kf ki kl kn ks ld le li ll lo lp lr ls lt lu ly ma md me mi ml mm mo mp mr ms
    mu my na nc nd ne ng nk nl no ns nt oa oc od of oi ol om on oo op or ot ou ov ow pd pe pl pp pr ps pt pu qu ra rc
    rd re rk rm rn ro rr rs rt ry sc se sh si sm so ss st su sy tc te th ti tl to ts tt tu tw ty ua uc ue ug ui ul up
    ur us ut ve vi wh wi wl wn wo wr ws xc xe xi xp xt yb yo yp ys ze
"""
"""Fitted to make English cheap while other languages stay above the counts of GPT-2, SmolLM2 and XLM-R."""
_SENTENCES = re.compile(r"(?s).*(?:[.!?][\"')”’]?(?=\s)|[。！？](?=.)|\S(?=[ \t]*[\r\n]))")
_WORDS = re.compile(r"(?s).*\S(?=\s)")
_LONGEST_WORD = 40


def _price_list() -> NDArray[np.uint8]:
    """Sixteenths of a token for a byte, by the byte before it and itself."""
    prices = np.full((256, 256), _WHOLE, np.uint8)
    prices[ord(" "), list(string.ascii_letters.encode())] = 0
    for pair in _PAIRS.split():
        prices[[ord(pair[0]), ord(pair[0].upper())], ord(pair[1])] = 1
    return prices


_PRICES = _price_list()


def _prices(data: bytes) -> NDArray[np.uint8]:
    codes = np.frombuffer(b"\0" + data, np.uint8)
    return _PRICES[codes[:-1], codes[1:]]


def count_tokens(text: str) -> int:
    """0 for the empty text, and never less for a text than for a start of it."""
    return 1 + -(-int(_prices(text.encode(errors="surrogatepass")).sum()) // _WHOLE) if text else 0


def head_within(text: str, tokens: int) -> str:
    """The text if it fits, or else its longest start that does, which may be empty.

    It ends at a sentence or line if that keeps half of what fits, or else at a word, or else at a whole character.
    """
    if tokens < 2:
        return ""
    data = text[: tokens * _WHOLE].encode(errors="surrogatepass")
    size = int(_prices(data).cumsum(dtype=np.int64).searchsorted((tokens - 1) * _WHOLE, side="right"))
    while size < len(data) and data[size] & 0xC0 == 0x80:
        size -= 1
    end = len(data[:size].decode(errors="surrogatepass"))
    if end == len(text):
        return text
    if found := _SENTENCES.match(text, end // 2, end + 1) or _WORDS.match(text, max(0, end - _LONGEST_WORD), end + 1):
        return text[: found.end()]
    return "".join(regex.findall(r"\X", text[: end + 1])[:-1])
