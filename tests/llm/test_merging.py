import random

import pytest

from tests.fake_llm import FakeLlm
from vault_memory.errors import Unavailable
from vault_memory.llm.merging import settle

DEPLOY = ("Ann deploys on Monday.", "Ann deploys on Tuesday.", "Ann deploys on Monday morning.")
PORT = ("Use port 8080.", "Use port 8081.", "Use port 8082.")
DELETED = ("Back up the disk weekly.", "Back up the whole disk weekly.", "")
LIST = ("- a\n  - b", "- a\n  - c", "- a\n  - d")


def settled(sides, answer):
    with FakeLlm({"text": answer}) as llm:
        return settle(llm.settings(), *sides)


@pytest.mark.parametrize(
    ("sides", "answer"),
    [
        (DEPLOY, "Ann deploys on Tuesday morning."),
        (PORT, "Use port 8081.\nUse port 8082."),
        (DELETED, "Back up the whole disk weekly."),
        (LIST, "- a\n  - c\n  - d"),
        (("", "Buy milk.", "Buy eggs."), "Buy milk, eggs."),
        (("周一部署。", "周二部署。", "周一上午部署。"), "周二上午部署。"),
    ],
)
def test_an_answer_with_both_changes_is_taken(sides, answer):
    assert settled(sides, answer) == answer


@pytest.mark.parametrize(
    ("sides", "answer", "flaw"),
    [
        (DEPLOY, " \n", "is empty"),
        (PORT, "<<<<<<<\nUse port 8081.\n=======\nUse port 8082.\n>>>>>>>", "markers"),
        (DEPLOY, "Ann never deploys on Tuesday morning.", "adds"),
        (DEPLOY, "Ann deploys on Tuesday Tuesday morning.", "adds"),
        (DEPLOY, "Ann deploys on ~~Tuesday~~ morning.", "adds"),
        (PORT, "Use port 8080, 8081, 8082.", "adds"),
        (PORT, "Use port 8081.8082", "adds"),
        (PORT, "Use port 8081.", "drops"),
        (PORT, "Use port 8082.", "drops"),
        (DEPLOY, "Tuesday morning.", "drops"),
        (DEPLOY, "Tuesday deploys on Ann morning.", "reorders"),
        (DELETED, "whole", "drops"),
        (LIST, "- a\n- c\n- d", "drops"),
    ],
)
def test_an_answer_that_invents_or_loses_is_refused(sides, answer, flaw):
    with pytest.raises(Unavailable, match=flaw):
        settled(sides, answer)


def test_line_endings_and_the_space_around_the_passage_are_ours():
    assert settled(("  a\r\nb\r\n", "  a\r\nc\r\n\r\n", "a\nd\n"), "a\nc\nd\n") == "  a\r\nc\r\nd\r\n\r\n"


@pytest.mark.parametrize("seed", range(20))
def test_keeping_both_passes_and_losing_a_new_word_never_does(seed):
    chance = random.Random(seed)
    base = chance.choices(["red", "green", "blue", "-", "7"], k=8)
    ours, theirs = base.copy(), base.copy()
    for side, word in ((ours, "mine"), (theirs, "yours")):
        at = chance.randrange(8)
        side[at : at + chance.randrange(4)] = [word]
    sides = [" ".join(words) for words in (base, ours, theirs)]
    both = "\n".join(sides[1:])
    assert settled(sides, both) == both
    with pytest.raises(Unavailable, match="drops"):
        settled(sides, both.replace(chance.choice(["mine", "yours"]), ","))
