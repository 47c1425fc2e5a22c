"""Text that is not YAML: the line to mend, and how, in plain words."""

import re
from collections.abc import Callable, Sequence

import yaml

from housebook.settings.indentation import Repair, other_readings, repairs
from housebook.settings.problems import InvalidRules, Problem

NOT_CHECKED = "The rest of the file is checked once this is mended"

_SUSPECTS = 3  # lines, since each trial checks the whole file again
_SHORT_FILE = 20_000  # characters, likewise
_NEEDS_COLON = "this is not valid YAML: a key needs a colon, and then a space"
_KEY = re.compile(r".*:(\s|$)")
_PAIRS = {"while parsing a flow mapping": "{}", "while parsing a flow sequence": "[]"}


class WronglyIndented(InvalidRules):
    """The file can be read once some lines are moved, so its other problems can be found too."""

    def __init__(self, file: str, found: list[Repair]) -> None:
        self._file, self._repairs = file, found
        *others, last = self._problems_of(found[0])
        super().__init__([*others, Problem(file, last.line, f"{last.message}. {NOT_CHECKED}")])

    def _problems_of(self, repair: Repair) -> list[Problem]:
        return [Problem(self._file, move.first + 1, move.message) for move in repair.moves]

    def with_the_rest(self, check: Callable[[bytes], Sequence[Problem]]) -> list[Problem]:
        """Every problem, under the repair that leaves the fewest. `check` is given each repaired file."""
        if not self._repairs[0].parses:
            return list(self.problems)
        outcomes = (
            [*self._problems_of(repair), *check("\n".join(repair.lines).encode())] for repair in self._repairs
        )
        fewest = min(outcomes, key=len)
        return sorted(fewest, key=lambda problem: (problem.file != self._file, problem))


def one_line_misplaced(
    text: str, problems: Sequence[Problem], file: str, check: Callable[[bytes], Sequence[Problem]]
) -> Problem | None:
    """A line under the wrong key is still YAML. If moving it mends every problem, it is the only one."""
    suspects = sorted({problem.line - 1 for problem in problems if problem.file == file})[:_SUSPECTS]
    for repair in other_readings(text.splitlines(), suspects) if len(text) <= _SHORT_FILE else ():
        if not check("\n".join(repair.lines).encode()):
            return Problem(file, repair.moves[0].first + 1, repair.moves[0].message)
    return None


def syntax_error(error: yaml.MarkedYAMLError, lines: list[str], file: str) -> InvalidRules:
    line = min(error.problem_mark.line + 1 if error.problem_mark else 1, len(lines))
    if not (cause := _known_cause(error, lines, line)) and (found := repairs(lines)):
        return WronglyIndented(file, found)
    line, message = cause or (line, _in_the_parsers_words(error))
    return InvalidRules([Problem(file, line, f"{message}. {NOT_CHECKED}")])


def _known_cause(error: yaml.MarkedYAMLError, lines: list[str], line: int) -> tuple[int, str] | None:
    invalid, began = "this is not valid YAML", error.context_mark.line + 1 if error.context_mark else line
    above = next((at for at in range(line - 1, 0, -1) if lines[at - 1].partition("#")[0].strip()), line)
    if "\t" in lines[line - 1]:
        return line, f"{invalid}. Use spaces in place of the tab"
    if lines[line - 1].startswith("```"):
        return line, f"{invalid}. Remove the lines of ``` that came with the pasted text"
    for at in (line, above):  # after a colon, it trips the next line
        if "\xa0" in lines[at - 1]:
            return at, f"{invalid}. Use ordinary spaces in place of the no-break space (U+00A0)"
    if error.problem == "could not find expected ':'":
        return began, _NEEDS_COLON
    if error.problem == "mapping values are not allowed here" and not _KEY.match(lines[above - 1]):
        is_level = len({len(it) - len(it.lstrip()) for it in (lines[above - 1], lines[line - 1])}) == 1
        return (above, _NEEDS_COLON) if is_level else None
    if pair := _PAIRS.get(error.context or ""):
        opened, closed = map("".join(lines[began - 1 :]).count, pair)
        if opened > closed:
            return began, f"{invalid}: the {pair[0]} on this line is never closed with {pair[1]}"
    if error.context == "while scanning a quoted scalar" and "end of stream" in (error.problem or ""):
        return began, f"{invalid}: the quotation mark on this line is never closed"
    return None


def _in_the_parsers_words(error: yaml.MarkedYAMLError) -> str:
    if error.problem == "mapping values are not allowed here":
        return (
            "this is not valid YAML: a colon is out of place. "
            'Check the indentation, and put a value that holds ": " in quotes, such as "100 : 1"'
        )
    message = f"this is not valid YAML: {(error.problem or '')[:200]}"
    if error.context and error.context_mark:
        message += f" ({error.context[:200]}, from line {error.context_mark.line + 1})"
    return message
