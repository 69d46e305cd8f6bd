def test_packages_are_shared_or_not_as_git_has_it(team):
    tracked = "lib/node_modules/x/README.md"
    ana, ben = team.pair({".gitignore": "/py/\n", tracked: "one\n\ntwo\n\nthree\n"})
    ana.save({"py/pyvenv.cfg": "home = /usr/bin", "py/a.md": "ash", tracked: "ONE\n\ntwo\n\nthree\n"}).sync()
    ben.save({tracked: "one\n\ntwo\n\nTHREE\n"}).sync()
    ana.sync()
    assert team.shared() == [".gitignore", tracked]
    assert ana.text(tracked) == ben.text(tracked) == "ONE\n\ntwo\n\nTHREE\n"
    ana.move("/lib", "/code")
    ana.sync()
    ben.save({tracked: "ONE\n\nTWO\n\nTHREE\n"}).sync()
    ana.sync()
    assert team.shared() == [".gitignore", moved := tracked.replace("lib", "code")]
    assert ana.text(moved) == "ONE\n\nTWO\n\nTHREE\n"
