from zipfile import ZipFile

from hatchling.builders.wheel import WheelBuilder

from tests.processes import PROJECT


def test_the_wheel_holds_the_code_the_pages_and_the_template(tmp_path):
    [wheel] = WheelBuilder(str(PROJECT)).build(directory=str(tmp_path), versions=["standard"])
    with ZipFile(wheel) as archive:
        held = set(archive.namelist())
    for folder, prefix in (
        ("vault_memory", ""),
        ("web", "vault_memory/_bundled/"),
        ("vault-template", "vault_memory/_bundled/"),
    ):
        files = (path for path in (PROJECT / folder).rglob("*") if path.is_file() and path.suffix != ".pyc")
        assert {prefix + path.relative_to(PROJECT).as_posix() for path in files} <= held
