import random

from vault_memory.vault.catalog.change_log import ChangeLog, Changes


def test_each_follower_is_told_of_just_what_changed_since_it_last_looked():
    pick, log = random.Random(1), ChangeLog()
    missed = dict.fromkeys(Changes(log) for _ in range(4))
    for _ in range(2000):
        follower, chance = pick.choice(list(missed)), pick.random()
        if chance < 0.6:
            log.add(note := pick.randrange(12))
            missed = {one: None if notes is None else notes | {note} for one, notes in missed.items()}
        elif chance < 0.96:
            assert follower.take() == missed[follower]
            missed[follower] = set()
        elif chance < 0.98:
            follower.start_afresh()
            missed[follower] = None
        else:
            log.start_afresh()
            missed = dict.fromkeys(missed)
