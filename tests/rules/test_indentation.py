"""A slip of indentation or punctuation is blamed on its own line, and hides no other problem."""

import pytest

from housebook.rules.loader import as_yaml, load, validate, validate_text
from support.commands import run


def lines_of(name="caribbean-stud"):
    return as_yaml(load(name).rules).splitlines()


def place(lines, start):
    return next(at for at, line in enumerate(lines) if line.lstrip().startswith(start))


def shifted(line, by):
    return " " * (len(line) - len(line.lstrip()) + by) + line.lstrip()


def problems(lines):
    return [(it.line, it.message) for it in validate_text("\n".join(lines), "a.yaml").problems]


@pytest.mark.parametrize("by", [-4, -2, -1, 1, 2])
def test_each_pay_line_is_blamed_for_its_own_indentation_and_for_nothing_else(by):
    lines = lines_of()
    for at in range(place(lines, "royal_flush"), place(lines, "high_card") + 1):
        ((line, message),) = problems([*lines[:at], shifted(lines[at], by), *lines[at + 1 :]])
        assert line == at + 1 and "indentation" in message and "not valid YAML" not in message, lines[at]


def test_any_line_that_is_one_space_out_is_blamed_with_the_spaces_that_it_needs():
    lines = lines_of("caribbean-stud-progressive")
    for at, text in enumerate(lines):
        found = problems([*lines[:at], shifted(text, 1), *lines[at + 1 :]])
        if not found:  # a key that is alone in its block may stand anywhere
            assert text.strip() == "jackpot:"
            continue
        spaces = len(text) - len(text.lstrip())
        assert [line for line, _ in found] == [at + 1], text
        assert found[0][1].endswith(f"and needs {spaces or 'none'}")


@pytest.mark.parametrize(
    ("start", "by"), [("no_game", -2), ("play:", 2), ("play:", -2), ("streets", 2), ("trips", -2)]
)
def test_a_line_under_the_wrong_key_is_blamed_though_it_is_still_yaml(start, by):
    lines = lines_of("ultimate-texas-holdem")
    at = place(lines, start)
    ((line, message),) = problems([*lines[:at], shifted(lines[at], by), *lines[at + 1 :]])
    assert line == at + 1 and "indentation" in message


def test_a_pasted_block_is_one_problem():
    lines = lines_of()
    first = place(lines, "royal_flush")
    lines[first : first + 3] = [shifted(line, 2) for line in lines[first : first + 3]]
    ((line, message),) = problems(lines)
    assert line == first + 1 and f"needs 4. Move the lines down to line {first + 3} with it" in message


def test_wrong_indentation_hides_no_other_problem(tmp_path):
    lines = lines_of()
    seats, flush, pair = (place(lines, start) for start in ("seats", "flush", "two_pair"))
    lines[seats], lines[flush], lines[pair] = "seats: 9", shifted(lines[flush], -2), shifted(lines[pair], 1)
    assert [line for line, _ in problems(lines)] == [seats + 1, flush + 1, pair + 1]
    (file := tmp_path / "a.yaml").write_bytes("\r\n".join(lines).encode("utf-16"))
    assert run("rules", "validate", file, status=1).output.count("a.yaml:") == 3


@pytest.mark.parametrize(
    ("start", "typed", "cause"),
    [
        ("royal_flush", "    royal_flush 100 to 1", "needs a colon"),
        ("flush", "    flush 5 to 1", "needs a colon"),
        ("flush", "    flush: 5 : 1", "in quotes"),
        ("ante", "ante: {min: 5, max: 500", "never closed"),
        ("description", 'description: "Ours', "never closed"),
        ("seats", "seats: !seven 7", "tag"),
    ],
)
def test_a_problem_that_stops_the_reading_says_so(start, typed, cause):
    lines = lines_of()
    lines[at := place(lines, start)] = typed
    ((line, message),) = problems(lines)
    assert line == at + 1 and cause in message and "rest of the file is checked once" in message


def test_a_line_is_never_mended_by_making_it_part_of_the_text_above():
    ((line, message),) = problems(["name: a", "extends: oasis", "description: >", "  Ours", "seats: 3: 4"])
    assert line == 5 and "in quotes" in message


def test_a_slip_in_an_extended_file_is_blamed_there(tmp_path):
    (tmp_path / "base.yaml").write_text("name: b\nextends: oasis\nante:\n    min: 5\n  max: 50\n")
    (tmp_path / "a.yaml").write_text("name: a\nextends: base.yaml\n")
    (problem,) = validate(str(tmp_path / "a.yaml")).problems
    assert (problem.file, problem.line) == (str(tmp_path / "base.yaml"), 4)


def test_a_file_full_of_slips_is_still_answered():
    assert problems([f"{' ' * (n % 7)}key{n}: 1" for n in range(2000)])
