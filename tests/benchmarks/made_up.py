"""Made-up notes from a seed, and a stand-in for the embedding model."""

import random
import re
import zlib
from datetime import date, timedelta
from itertools import accumulate

import numpy as np

_AREAS = ("projects", "people", "reading", "meetings", "reference", "archive")
_STATUSES = ("draft", "active", "done", "dropped")
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]
_WORDS, _TAGS = 200_000, 2_000
_NOTES_A_FOLDER = 40


class Corpus:
    """Notes of about 1 KB. A smaller vault is the beginning of a larger one."""

    def __init__(self, seed):
        self._seed, pick, words = seed, random.Random(seed), {}
        while len(words) < _WORDS:
            length = 2 if len(words) < 1000 else pick.choice((3, 3, 4))
            words["".join(pick.choices(_SYLLABLES, k=length))] = None
        self._words = list(words)
        # Zipf's law, flattened at the top as English is.
        self._shares = list(accumulate(1 / (rank + 2.7) ** 1.1 for rank in range(_WORDS)))

    def words(self, pick, count):
        return pick.choices(self._words, cum_weights=self._shares, k=count)

    def title(self, number):
        pick = random.Random(f"{self._seed} title {number}")
        words = (self._words[rank] for rank in pick.sample(range(20_000), 2))
        return f"{' '.join(words).capitalize()} {number}"

    def path(self, number):
        """A tenth lie in one flat folder, and the rest in a tree that gains folders as it grows."""
        if number % 10 == 0:
            return f"inbox/{self.title(number)}.md"
        folder = random.Random(f"{self._seed} path {number}").randint(number // 2, number) // _NOTES_A_FOLDER
        parts = [_AREAS[folder % len(_AREAS)], self._words[1000 + folder // 100], self._words[5000 + folder]]
        return f"{'/'.join(parts[: 2 if folder % 7 == 0 else 3])}/{self.title(number)}.md"

    def text(self, number, *, among=None):
        """It links to notes before it, or to the first `among`."""
        pick = random.Random(f"{self._seed} text {number}")
        tags = {self._words[2000 + int(_TAGS ** pick.random())] for _ in range(pick.randint(1, 3))}
        lines = ["---", f"tags: [{', '.join(sorted(tags))}]", f"status: {pick.choice(_STATUSES)}"]
        lines += [f"created: {date(2020, 1, 1) + timedelta(pick.randrange(2000))}", f"priority: {pick.randint(1, 5)}"]
        lines += ["---", f"# {self.title(number)}", ""]
        for section in range(pick.randint(2, 3)):
            if section:
                lines += [f"## {' '.join(self.words(pick, 2)).capitalize()}", ""]
            sentences = [f"{' '.join(self.words(pick, pick.randint(8, 18))).capitalize()}." for _ in range(4)]
            lines += [f"{' '.join(sentences)} See [[{self.title(pick.randrange(among or number or 1))}]].", ""]
        return "\n".join(lines)

    def query(self, pick, size, length):
        """A run of words out of one of the first `size` notes, so common words are as common in it as there."""
        paragraphs = [line for line in self.text(pick.randrange(size)).splitlines() if line.endswith("]].")]
        words = re.findall(r"[a-z]+", pick.choice(paragraphs).partition(" See ")[0].lower())
        start = pick.randrange(len(words) - length)
        return " ".join(words[start : start + length])


class StandInEmbedder:
    """No model: the sum of a fixed random vector for each distinct word, at the real model's 384 dimensions."""

    identity = "stand-in"

    def __init__(self, *_):
        # Real embeddings vary in far fewer directions than they have dimensions, which a graph index relies on.
        normal = np.random.default_rng(0).standard_normal
        self._table = normal((4096, 16), np.float32) @ normal((16, 384), np.float32)

    def passages(self, texts):
        return np.stack([self.query(text) for text in texts])

    def query(self, text):
        rows = {zlib.crc32(word.encode()) % len(self._table) for word in re.findall(r"\w+", text.lower())}
        vector = self._table[sorted(rows) or [0]].sum(axis=0)
        return vector / np.linalg.norm(vector)

    def has_word(self, word):
        return False

    def can_read(self, text):
        return True
