from tests.harness import refused


def test_a_replica_that_can_neither_commit_nor_push_keeps_following(team):
    (ana := team.join("Ana").save({"Kiln.md": "One\n\nTwo\n"})).sync()
    replica = team.join("Replica", "--config", "remote.origin.receivepack=false")
    replica.git("config", "--remove-section", "user")
    replica.save({"Kiln.md": "One, here\n\nTwo\n"})
    ana.save({"Kiln.md": "One\n\nTwo, there\n"}).sync()
    with refused("UNAVAILABLE", "user.email"):
        replica.sync()
    assert (replica.head(), replica.text("Kiln.md")) == (ana.head(), "One, here\n\nTwo, there\n")

    replica.git("restore", ".")
    ana.save({"Glaze.md": "Celadon"}).sync()
    assert not replica.sync()["pushed"]
    assert (replica.head(), replica.find("celadon")) == (ana.head(), ["/Glaze"])


def test_a_replica_is_degraded_while_its_remote_is_away(team):
    _, replica = team.pair({"Kiln.md": "One\n"})
    replica.sync_setup(auto=True)
    away = team.remote.rename(team.folder / "away")
    with refused("UNAVAILABLE"):
        replica.sync()
    assert replica.health()["status"] == "degraded"
    away.rename(team.remote)
    replica.sync()
    assert replica.health()["status"] == "healthy"
