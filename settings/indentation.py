"""Which line is wrongly indented. A parser trips on a later line, so we try moves until the text parses."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import yaml

_EFFORT = 1_000_000  # for all trials together, in characters. That takes about two seconds
_NODE_EFFORT = 40
_CHOICES = 3  # moves that all make the text parse, which only the schema can tell apart


class Move(NamedTuple):
    """Lines `first` to `last`, counted from 0, shifted so that the first starts with `spaces`."""

    first: int
    last: int
    was: int
    spaces: int

    def applied(self, lines: list[str]) -> list[str]:
        moved = lines.copy()
        for at in range(self.first, self.last + 1):
            moved[at] = " " * (_indent(lines[at]) + self.spaces - self.was) + lines[at].lstrip(" ")
        return moved

    @property
    def message(self) -> str:
        plural = "" if self.was == 1 else "s"
        rest = f". Move the lines down to line {self.last + 1} with it" if self.last > self.first else ""
        return (
            f"the indentation is wrong: this line starts with {self.was} space{plural}, "
            f"and needs {self.spaces or 'none'}{rest}"
        )


class Repair(NamedTuple):
    moves: list[Move]
    lines: list[str]  # after the moves
    parses: bool  # if not, a fault of another kind is left, or the search gave up


def repairs(lines: list[str]) -> list[Repair]:
    """Ways to indent the text so that it parses further, the likeliest first. None if that does not help."""
    search, found = _Search(), [Repair([], lines, parses=False)]
    while not (best := found[0]).parses and (moves := search.best_moves(best.lines)):
        found = [
            Repair([*best.moves, move], move.applied(best.lines), reach == len(lines))
            for move, reach in moves
        ]
    return found if found[0].moves else []


def other_readings(lines: list[str], suspects: list[int]) -> Iterator[Repair]:
    """For text that parses as it is: each way to move one of these lines so that it still does."""
    search, content = _Search(), [at for at, line in enumerate(lines) if _has_content(line)]
    for at in filter(content.__contains__, suspects):
        place, was = content.index(at), _indent(lines[at])
        above = [_indent(lines[it]) for it in content[:place]]
        levels = {*above[-1:], *[it for it in above if it < was][-1:]}
        levels |= {_indent(lines[it]) - 2 for it in content[place + 1 : place + 2]}
        for move in (Move(at, at, was, level) for level in sorted(levels - {was}) if level >= 0):
            reach, begun = search.parse(moved := move.applied(lines))
            if reach == len(lines) and at in begun:
                yield Repair([move], moved, parses=True)


class _Search:
    def __init__(self) -> None:
        self.effort = _EFFORT

    def parse(self, lines: list[str]) -> tuple[int, set[int]]:
        """The line at which parsing fails, or one past the end, and the lines on which something begins."""
        text = "\n".join(line if _has_content(line) else "" for line in lines)
        self.effort -= len(lines)
        begun: set[int] = set()
        try:
            for event in yaml.parse(text, yaml.SafeLoader):
                if isinstance(event, yaml.NodeEvent) and event.start_mark:
                    begun.add(event.start_mark.line)
                    self.effort -= _NODE_EFFORT + len(getattr(event, "value", ""))
        except yaml.MarkedYAMLError as error:
            return min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1), begun
        return len(lines), begun

    def best_moves(self, lines: list[str]) -> list[tuple[Move, int]]:
        """Those that get furthest, each with the line that it reaches."""
        reached: dict[Move, int] = {}
        with suppress(ValueError, OverflowError):  # an escape out of range, which no move mends
            failed, _ = self.parse(lines)
            for move in _candidates(lines, failed) if failed < len(lines) else ():
                if self.effort < 0:
                    return []
                reach, begun = self.parse(move.applied(lines))
                # A line that became part of the text above it parses too, and is not mended.
                if reach > failed and {move.first, failed} <= begun:
                    reached[move] = reach
        furthest = [move for move, reach in reached.items() if reach == max(reached.values())]
        furthest.sort(key=lambda move: _untidiness(move, lines))
        return [(move, reached[move]) for move in furthest[:_CHOICES]]


def _candidates(lines: list[str], failed: int) -> Iterator[Move]:
    """The line that failed, the one before and those above it that are still open, alone or with a block."""
    content = [at for at, line in enumerate(lines) if _has_content(line)]
    if failed not in content:
        return
    before, after = [at for at in content if at < failed][::-1], [at for at in content if at > failed]
    open_lines: list[int] = []
    for at in before:
        if not open_lines or _indent(lines[at]) < _indent(lines[open_lines[-1]]):
            open_lines.append(at)
    spans = {(at, at) for at in (failed, *open_lines)}
    spans.add((failed, _block_end(lines, failed, after)))
    for at in open_lines:
        spans.add((_block_end(lines, at, [other for other in before if other < at]), before[0]))
    levels = {_indent(lines[at]) for at in (failed, *open_lines, *before[:2], *after[:1])}
    levels |= {0, *(_indent(lines[at]) + 2 for at in open_lines)}
    for first, last in sorted(spans):
        was, least = _indent(lines[first]), min(_indent(lines[at]) for at in content if first <= at <= last)
        yield from (Move(first, last, was, level) for level in sorted(levels - {was}) if level >= was - least)


def _block_end(lines: list[str], start: int, onward: list[int]) -> int:
    """How far the lines go on being indented at least as far as `start`."""
    end = start
    for at in onward:
        if _indent(lines[at]) < _indent(lines[start]):
            break
        end = at
    return end


def _untidiness(move: Move, lines: list[str]) -> tuple[int, int, int]:
    """People indent by one width, and keep neighbours level."""
    steps = [b - a for a, b in pairwise(map(_indent, filter(_has_content, move.applied(lines)))) if a != b]
    return len({step for step in steps if step > 0}), move.last - move.first, len(steps)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _has_content(line: str) -> bool:
    return line.lstrip(" ")[:1] not in ("", "#")
