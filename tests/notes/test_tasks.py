import pytest

from vault_memory.errors import InvalidArgument
from vault_memory.notes.editing.tasks import toggle_task

NOTE = "\ufeff---\r\na: 1\r\n---\r\n- [ ] one [ ]\r\n> 1. [-] two\r\n\r\n```\r\n- [ ] code\r\n```\r\n- [a](b)\r\n- [ ]"


def test_only_the_box_changes() -> None:
    assert toggle_task(NOTE, 4, True) == NOTE.replace("[ ] one", "[x] one")
    assert toggle_task(NOTE, 5, False) == NOTE.replace("[-]", "[ ]")
    assert toggle_task(NOTE, 11, True) == NOTE[:-2] + "x]"


def test_a_task_already_so_is_left() -> None:
    assert toggle_task(NOTE, 4, False) == toggle_task(NOTE, 5, True) == NOTE


@pytest.mark.parametrize("line", [0, 2, 6, 8, 10, 99])
def test_a_line_without_a_task_is_refused(line: int) -> None:
    with pytest.raises(InvalidArgument, match=f"Line {line} is not a task"):
        toggle_task(NOTE, line, True)
