"""Loaded by schemathesis. Random text names no note, so half of the cases get names that the vault has."""

import json
import os
import random

import schemathesis

REAL = json.loads(os.environ["REAL_VALUES"])


@schemathesis.hook
def before_call(context, case, kwargs):
    parts = [part for part in (case.body, case.query, case.path_parameters) if isinstance(part, dict)]
    chance = random.Random(ascii(parts))
    if chance.random() < 0.5:
        return
    for part in parts:
        for name in sorted(part.keys() & REAL.keys()):
            if isinstance(part[name], str):
                value = chance.choice(REAL[name])
                part[name] = value.lstrip("/") if part is case.path_parameters else value
