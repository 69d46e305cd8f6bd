"""The feedback logs on disk, as crashes, git and other releases leave them."""

import json

import pytest

from tests.harness import git, refused, write_files
from tests.skips import needs_links
from vault_memory.memory.utility.entries import LogEntry
from vault_memory.memory.utility.logs import Logs

LOG = ".vault-memory/feedback/ola.jsonl"


def vote(at, record="a"):
    return LogEntry(at, f"id{at}", "vote", "helpful", records=((record, 2),))


def helpful(logs):
    return logs.ledger().standing("a", 0).helpful


def test_a_line_says_what_happened_and_in_which_format(root):
    Logs(root, "ola").append(vote(1.5), private=False)
    assert json.loads((root / LOG).read_bytes()) == {
        "format": 1,
        "at": "1970-01-01T00:00:01.500Z",
        "id": "id1.5",
        "event": "vote",
        "verdict": "helpful",
        "records": {"a": 2},
    }
    assert Logs(root, "other").ledger().entries == {vote(1.5)}


def test_reading_writes_nothing_and_private_feedback_stays_out_of_git(root):
    git(root, "init", "-q")
    logs = Logs(root, "ola")
    assert helpful(logs) == 0 and [path.name for path in root.iterdir()] == [".git"]
    logs.append(vote(1), private=True)
    assert helpful(logs) == 1 and git(root, "status", "--porcelain") == ""


def test_a_damaged_line_costs_only_itself(root):
    line = vote(1).to_line()
    odd = [(b'"helpful"', b'"maybe"'), (b":2}", b":-2}"), (b":2}", b":NaN}"), (b'"id1"', b"[]"), (b"1970", b"x")]
    junk = [b"<<<<<<< HEAD\n", b"\xff\0\n", b"[]\n", b"[" * 100_000 + b"\n", *(line.replace(*edit) for edit in odd)]
    sound = [b"\xef\xbb\xbf" + vote(2).to_line(), vote(3).to_line().replace(b"}\n", b',"new":1}\r\n')]
    write_files(root, {LOG: b"".join([*sound, *junk, line[:30]])})
    logs = Logs(root, "ola")
    assert helpful(logs) == 2
    logs.append(vote(4), private=False)
    assert helpful(logs) == helpful(Logs(root, "ola")) == 3 and not logs.warnings


def test_a_line_that_was_half_there_counts_once_it_is_whole(root):
    logs, line = Logs(root, "ola"), vote(1).to_line()
    for end, votes in ((30, 0), (len(line) - 1, 1), (len(line), 1)):
        write_files(root, {LOG: line[:end]})
        assert helpful(logs) == votes


def test_copies_count_once_and_what_is_taken_away_no_longer_does(root):
    logs, one, two = Logs(root, "ola"), vote(1).to_line(), vote(2).to_line()
    write_files(root, {LOG: one + one + two, LOG.replace("ola", "ola (conflicted copy)"): one})
    assert (helpful(logs), logs.ledger().standing("a", 0).retrievals) == (2, 4)
    write_files(root, {LOG: vote(3, "b").to_line() * 4})
    assert helpful(logs) == 1
    (root / LOG.replace("ola", "ola (conflicted copy)")).unlink()
    assert helpful(logs) == 0


def test_lines_of_a_newer_release_are_reported_and_kept(root):
    write_files(root, {LOG: (newer := b'{"format":2,"shape":"other"}\n')})
    logs = Logs(root, "ola")
    logs.append(vote(1), private=False)
    assert helpful(logs) == 1 and "newer vault-memory" in logs.warnings[0]
    assert (root / LOG).read_bytes().startswith(newer)


@needs_links
@pytest.mark.parametrize("link", [LOG, ".vault-memory/feedback"])
def test_nothing_is_written_through_a_link_that_git_brought(root, tmp_path, link):
    (root / link).parent.mkdir(parents=True)
    (root / link).symlink_to(tmp_path / "outside")
    with refused("FORBIDDEN", "symbolic link"):
        Logs(root, "ola").append(vote(1), private=False)
    assert not (tmp_path / "outside").exists()
