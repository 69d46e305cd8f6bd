"""What the power-loss and fault runs share: a recorded workload, and what a vault must be like after each action."""

import argparse
import logging
import os
import re
import secrets
import shutil
import stat
import tempfile
from collections import Counter
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from tests.crashes.calls import Interception
from tests.crashes.crash_states import after_all_of
from tests.crashes.recording import Disk, Recorder
from tests.crashes.workloads import Action, Workload
from tests.harness import OpenVault, write_files
from vault_memory.index.keyword import KeywordIndex
from vault_memory.memory.utility.entries import parse_entry
from vault_memory.vault.disk import staging
from vault_memory.vault.disk.files import digest_of

HIDDEN_FROM_GIT = ("private", ".trash", ".vault-memory/local")
_TIMES_AND_IDS = re.compile(rb"\d{4}-\d\d-\d\dT[\d:.]+Z|\b[0-9a-f]{6,}\b")


class Outcome(NamedTuple):
    files: dict
    trash: list
    notes: list
    """Each note of history, with its state and all that has happened to it."""
    journal: Counter


class Done(NamedTuple):
    action: Action
    end: int
    """How many events there were when it was acknowledged."""
    outcome: Outcome


def files_of(state):
    """The vault's files that a user would miss, without what differs from one try to the next."""
    found = {}
    for path, content in state.tree:
        name, data = path.removeprefix("vault/"), content.data
        is_ours = name.startswith(".vault-memory/local/") or name.removesuffix("/.gitignore") in HIDDEN_FROM_GIT
        if name == path or is_ours or stat.S_ISDIR(content.mode) or name.endswith(".tmp"):
            continue
        if name.endswith(".jsonl"):
            name, data = os.path.dirname(name), _votes_in(data)
        elif name.startswith("private/sessions/"):
            data = _TIMES_AND_IDS.sub(b"", data)
        if data != []:
            found[name] = (data, content.mode)
    return found


def _votes_in(log):
    votes = []
    for line in log.splitlines():
        with suppress(ValueError):
            votes.append(parse_entry(line).records)
    return votes


def require_hidden_from_git(state):
    tree = dict(state.tree)
    for folder in (f"vault/{name}" for name in HIDDEN_FROM_GIT):
        inside = [path for path, one in tree.items() if path.startswith(f"{folder}/") and not stat.S_ISDIR(one.mode)]
        if any(not path.endswith(".tmp") for path in inside):
            rules = tree.get(f"{folder}/.gitignore")
            assert rules and rules.data == b"*\n", f"git would take {inside}"


def differences(found, expected, *, may_be_external=False):
    """Empty if the two outcomes agree. `may_be_external` lets history take a written file for another program's."""
    paths = sorted({*found.files, *expected.files})
    wrong = [
        (path, *pair) for path in paths if (pair := (found.files.get(path), expected.files.get(path)))[0] != pair[1]
    ]
    for mine, theirs in ((found.trash, expected.trash), (found.notes, expected.notes)):
        wrong += [("unexpected", one) for one in mine if one not in theirs]
        wrong += [("missing", one) for one in theirs if one not in mine]
    extra, missing = found.journal - expected.journal, expected.journal - found.journal
    for entry in list(missing) if may_be_external else ():
        _, action, _, _, version = entry
        if action in ("created", "updated") and (version is None or extra.pop(("external", *entry[1:]), None)):
            del missing[entry]
    return wrong + [("in the journal", one) for one in extra] + [("not in the journal", one) for one in missing]


class Trial:
    """One vault on a disk whose calls are intercepted."""

    def __init__(self, disk, interception):
        self.disk, self.interception = disk, interception

    @contextmanager
    def recording(self, **options):
        with closing(Recorder(self.disk, **options)) as recorder, self.interception.handled_by(recorder):
            yield recorder

    def start(self):
        """Opens the vault as a new process would, which knows nothing of what the last one left undone."""
        staging._RUN = secrets.token_hex(4)
        staging._UNSYNCED.clear(), staging._LEFTOVERS.clear()
        vault = OpenVault(self.disk.root)
        vault.vault.indexer.catch_up(patience=60)
        return vault

    def record(self, kinds, random):
        """Gives the recorder, and each action that was done. The first is to open the vault for the first time."""
        workload = Workload(self.disk, random)
        if "sync" in kinds:
            workload.share()
        with self.recording() as recorder, closing(self.start()) as vault:
            done = [Done(Action("first start", None, {}), len(recorder.events), self.outcome(vault))]
            # What a first start leaves unsynced there has just been tried, and would double every later state.
            staging.sync_folder(vault.vault.checkout.data)
            for action in (action for kind in kinds for action in getattr(workload, kind)()):
                workload.last_result = vault.call(action.operation, **action.arguments)
                with self.interception.unseen():
                    recorder.look_at_git()
                done.append(Done(action, len(recorder.events), self.outcome(vault)))
        self._require_complete(recorder)
        return recorder, done

    def _require_complete(self, recorder):
        """All the events together must give the real files. SQLite counts its checkpoints in a database's header."""
        replayed, real = (
            {path: one._replace(data=one.data[100 * path.endswith(".sqlite") :]) for path, one in state.tree}
            for state in (after_all_of(recorder).with_all_kept(), self.disk.state())
        )
        missed = [path for path in {*replayed, *real} if replayed.get(path) != real.get(path)]
        assert not missed, f"The recorder has missed a change to {missed}"

    def state(self):
        with self.interception.unseen():
            return self.disk.state()

    def outcome(self, vault):
        """It first checks what must hold of any vault at rest."""
        assert vault.vault.indexer.catch_up_with_disk(), vault.vault.indexer.worker.failure
        state, history = self.state(), vault.vault.history
        files = files_of(state)
        assert not (left := [path for path, _ in state.tree if path.endswith(".tmp")]), f"{left} stayed"
        assert not vault.vault.committer.plans.unfinished(), "A change is left unfinished"
        assert not history.database.set_aside and not history.database.lost, "History was damaged or lost"
        assert (verdict := vault.journal_verify())["ok"], verdict
        require_hidden_from_git(state)
        heads = history.heads("true")
        on_disk = {
            name: digest_of(data)
            for name, (data, _) in files.items()
            if name.endswith(".md") and not name.startswith((".", "private/sessions/"))
        }
        assert on_disk == {head.file: head.digest for head in heads if head.state == "present"}, "History disagrees"
        notes = [
            (
                head.file,
                head.state,
                [(c.action, c.file, c.version, c.digest and history.content(c.digest)) for c in past],
            )
            for head in heads
            for past in [history.changes_of(head)]
        ]
        trash = [(item["path"], item.get("version")) for item in vault.list(trash=True, limit=200)["documents"]]
        entries = history.journal.every_entry()
        journal = Counter((one.agent, one.action, one.file, one.previous_file, one.version) for one in entries)
        return Outcome(files, trash, notes, journal)


@contextmanager
def trial_in(folder, *, has_renameat2=True):
    disk = Disk(folder.resolve())
    # Waiting for file events to begin would take most of each start.
    write_files(disk.home, {"data/settings.toml": "[watch]\npoll = true\n"})
    environment = {"VAULT_MEMORY_HOME": str(disk.home), "VAULT_MEMORY_MODEL": "none", "HOME": str(folder)}
    with (
        patch.dict(os.environ, environment | {"XDG_CONFIG_HOME": str(folder)}),
        # A replay has no cache, so writing the keyword index would only take time.
        patch.object(KeywordIndex, "commit"),
        patch.object(staging, "_RUN", staging._RUN),
        Interception(disk.covers).installed(has_renameat2=has_renameat2) as interception,
    ):
        yield Trial(disk, interception)


def run_from_command_line(name, description, run):
    """`run` takes a folder and a seed, and gives counts."""
    parser = argparse.ArgumentParser(f"python -m tests.crashes.{name}", description=description)
    parser.add_argument("seed", type=int, nargs="?", default=1)
    seed = parser.parse_args().seed
    # Nothing here depends on what a real disk keeps, so memory will do.
    folder = Path(tempfile.mkdtemp(prefix=f"{name}-", dir=os.environ.get("TMPDIR", "/dev/shm")))
    print(f"Working in {folder}, which stays if a check fails", flush=True)
    logging.disable()
    counts = run(folder, seed)
    shutil.rmtree(folder)
    print(f"Every check passed with seed {seed}.")
    for what, number in sorted(counts.items()):
        print(f"{number:7,} {what}")
