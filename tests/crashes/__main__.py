"""Kills a vault's owner again and again under a connected MCP client, and checks the vault after each kill."""

import argparse
import shutil
import tempfile
from itertools import count, cycle, islice
from pathlib import Path

from tests.crashes.rounds import AIMS, Trial


def main():
    parser = argparse.ArgumentParser("python -m tests.crashes", description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--notes", type=int, default=40, help="the vault's size")
    parser.add_argument("--model-share", type=float, default=0.12, help="of the kills, with the real embedding model")
    parser.add_argument("--aims", nargs="+", choices=AIMS, default=AIMS, help="the work that the others are aimed at")
    given = parser.parse_args()
    folder, numbers = Path(tempfile.mkdtemp(prefix="crashes-")).resolve(), count(1)
    print(f"Working in {folder}, which stays if a check fails", flush=True)
    trial, with_model = Trial(folder, given.seed, given.notes), round(given.kills * given.model_share)
    aims = islice(cycle(given.aims), given.kills - with_model)
    trial.run(aims, with_model, lambda aim, met: print(f"{next(numbers):4} {aim}: {met}", flush=True))
    shutil.rmtree(folder)
    print(f"\nEvery check passed after each of {sum(met.total() for met in trial.kills.values())} kills.")
    for aim, met in trial.kills.items():
        print(f"{aim:12}", "; ".join(f"{number} {what}" for what, number in met.most_common()))
    for what, number in trial.totals.items():
        print(f"{number:6} {what}")


main()
