import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vault_memory.errors import VaultError
from vault_memory.model.paths import portable_name, windows_fault
from vault_memory.model.text import caseless, lines_of
from vault_memory.model.times import iso, parse_time


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(["aux", "COM1", "a", ".", " ", ":", "?", ".md"]), min_size=1).map("".join))
def test_the_suggested_name_is_one_that_windows_takes(name):
    assert windows_fault(portable_name(name)) is None


def test_lines_are_an_editors_lines():
    assert lines_of("a\r\nb\rc\x0cd\u2028e\n\nf") == ["a\r\n", "b\r", "c\x0cd\u2028e\n", "\n", "f"]


def test_names_compare_without_case_or_composition():
    assert caseless("CRE\u0300ME Straße") == caseless("crème STRASSE")


def test_times_are_utc_unless_they_name_a_zone():
    assert (
        iso(parse_time("2031-05-04T09:15:00+02:00"))
        == iso(parse_time("2031-05-04T07:15"))
        == "2031-05-04T07:15:00.000Z"
    )
    assert parse_time("2031-05-04T23:59:59.999") <= parse_time("2031-05-04", end_of_day=True) < parse_time("2031-05-05")
    for text in ("2031-02-30", "04/05/2031", "0001-01-01T00:00+01:00"):
        with pytest.raises(ValueError):
            parse_time(text)


def test_a_time_outside_the_calendar_is_its_nearest_end():
    assert (iso(-1e13), iso(1e13)) == ("0001-01-01T00:00:00.000Z", "9999-12-31T23:59:59.999Z")


@pytest.mark.parametrize("kind", [VaultError, *VaultError.__subclasses__()])
def test_an_error_crosses_the_wire_as_its_own_class(kind):
    error = VaultError.from_wire(kind("why", path="/a", details={"line": 2}).to_wire())
    assert (type(error), error.message, error.path, error.details) == (kind, "why", "/a", {"line": 2})
