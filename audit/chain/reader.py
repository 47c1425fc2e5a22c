"""The one reader of a casino's logs, whether that is one log or a chain of them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

from msgspec import Struct

from housebook.audit.chain.earlier_logs import other_logs, successor_nearby
from housebook.audit.chain.gaps import Gap, gaps_around, gaps_between
from housebook.audit.chain.headers import ChainHeader, header_at, header_of
from housebook.audit.chain.order import in_order
from housebook.audit.controls.history import History
from housebook.audit.log.access import OpenFiles, read_files, writer_is_running
from housebook.audit.log.entries import LogCreated
from housebook.audit.log.findings import Finding
from housebook.audit.log.notes import Head
from housebook.audit.log.periods import time_of
from housebook.audit.log.reader import Log, replaced_while_read
from housebook.audit.log.times import Calendar, Period
from housebook.engine.errors import Damage, Refusal, message_of
from housebook.engine.hints import Hint, Hinted

T = TypeVar("T")

_SHORTEST_ORIGIN = 6  # characters after `housebook/` that will do for a whole origin


class Logs(NamedTuple):
    """Which logs to read."""

    paths: tuple[Path, ...]
    whole: bool = False  # find the rest of their chain
    origin: str | None = None  # answer for this log of the chain, which is found if need be
    later: tuple[Path, ...] = ()  # logs after the one given, read for their adjustments alone

    @classmethod
    def of(cls, path: Path, whole: bool = False, origin: str | None = None) -> Self:
        return cls((path,), whole, origin)


class LogSpan(Struct, frozen=True):
    """A log as an answer names it."""

    origin: str
    start: str
    end: str | None  # the time of its last entry
    entries: int
    root: str


class _Contents(NamedTuple):
    rounds: dict[str, range]  # the numbers of its own, by table
    adjusted: frozenset[str]  # the `seat_key` of each seat that it holds an adjustment for
    has_recorded_rounds: bool
    sequels: frozenset[str]  # the keys of recorded rounds that it pays or corrects


@lru_cache(maxsize=4096)
def _contents_under(key: str, head: Head) -> list[_Contents]:
    """A place to keep what a signed head stands for, which never changes."""
    return []


class Link:
    """One log of a chain. Its file is opened only if an answer needs more than its header."""

    def __init__(
        self, files: OpenFiles, path: Path, now: str | None, header: ChainHeader | None = None
    ) -> None:
        self.path, self._files, self._now, self._placed = path, files, now, header
        self._log: Log | None = None
        self.cut: Head | None = None  # where the next log took over, if this file goes on beyond that

    @property
    def log(self) -> Log:
        db = self._files.open(self.path)
        if self._log is None:
            log, head = Log(db), self._placed and self._placed.head
            # A writer may have added to it since it was placed. Damage is for the reader to meet.
            if head and (log.head.origin != head.origin or log.head.size < head.size):
                raise replaced_while_read(self.path)
            self._log = log
        return self._log

    @cached_property
    def header(self) -> ChainHeader:
        return self._placed or header_of(self.path, self.log)

    @property
    def origin(self) -> str:
        return self._placed.origin if self._placed else self.log.verifier.name

    @cached_property
    def history(self) -> History:
        return History(self.log, self._now)

    def counted(self) -> Log:
        """The log as far as the casino went on from it. Figures that span logs add up only over these."""
        return Log(self.log.db, self.cut) if self.cut else self.log

    @property
    def span(self) -> LogSpan:
        header = self.header
        return LogSpan(
            header.origin, header.created.time, header.last_time, header.head.size, header.head.root.hex()
        )

    def holds_round(self, round_id: str) -> bool:
        table, _, number = round_id.rpartition("-")
        is_number = number.isascii() and number.isdigit() and len(number) < 16 and number[0] != "0"
        return is_number and int(number) in self._contents.rounds.get(table, ())

    def holds_adjustments(self, seat_key: str) -> bool:
        return seat_key in self._contents.adjusted

    def holds_sequels(self, round_key: str) -> bool:
        return round_key in self._contents.sequels

    @property
    def has_recorded_rounds(self) -> bool:
        return self._contents.has_recorded_rounds

    @cached_property
    def _contents(self) -> _Contents:
        kept = _contents_under(self.header.created.verifier_key, self.header.head)
        if kept:
            return kept[0]
        history = self.history
        contents = _Contents(
            {table: history.round_numbers(table) for table in history.state.rounds},
            frozenset(history.index.adjustments),
            bool(history.state.latest_by),
            frozenset(history.index.sequels),
        )
        if history.log.head == self.header.head and not writer_is_running(self.path):
            kept.append(contents)  # not for the log in play, whose every head would be kept
        return contents


class Chain:
    def __init__(
        self,
        links: Sequence[Link],
        *,
        alone: bool,
        origin: str | None = None,
        damaged: Sequence[Finding] = (),
    ) -> None:
        self.links = list(links)  # oldest first
        self.alone = alone  # one log was asked for by itself, as release 1.0 reads it
        self.damaged = list(damaged)  # files that were given, and are too damaged to be placed
        self.chosen = None if origin is None else self.link(origin)

    @property
    def newest(self) -> Link:
        return self.links[-1]

    @property
    def created(self) -> LogCreated:
        """The newest log's. Every log of a chain has the same operator, mode and calendar."""
        return self.newest.log.created if self.alone else self.newest.header.created

    @cached_property
    def calendar(self) -> Calendar:
        return self.created.calendar

    def link(self, typed: str) -> Link:
        line = self.newest.header.line
        origin = origin_meant(typed, line)
        for link in self.links:
            if link.origin == origin:
                return link
        if origin in line:
            raise Refusal(
                "log_missing",
                f"The log {origin} is of this casino, but was not found. Put it, or a backup of it, in the "
                "folder of the newest log, or name its place in earlier-logs.txt there.",
            )
        known = ", ".join(line[-10:])
        raise Refusal("unknown_origin", f"This casino has no log {origin[:60]!r}. Its latest logs: {known}.")

    def narrowed(self) -> "Chain":
        """Only the log that was chosen by its origin, if one was, and all of that."""
        if self.chosen is None:
            return self
        self.chosen.cut = None
        return Chain([self.chosen], alone=True)

    def up_to(self, head: Head) -> "Chain":
        """As it stood under an earlier signed head of one of its logs, however play has gone on since."""
        link = self.newest if self.alone else self.link(head.origin)
        link.cut = head
        return Chain(self.links[: self.links.index(link) + 1], alone=self.alone, damaged=self.damaged)

    def after(self, link: Link) -> list[Link]:
        return self.links[self.links.index(link) + 1 :]

    def covering(self, period: Period) -> list[Link]:
        """Those with entries in the period. With none, the one that says how things stood then."""
        if self.chosen or len(self.links) == 1:
            return [self.chosen or self.newest]
        start, end = period.bounds
        begun = [link for link in self.links if link.header.span[0] < end]
        within = [link for link in begun if link is self.newest or link.header.span[1] >= start]
        return within or begun[-1:] or self.links[:1]

    def gaps(self, period: Period = Period()) -> list[Gap]:  # noqa: B008
        return [gap for gap in self._gaps if gap.touches(period)]

    @cached_property
    def _gaps(self) -> list[Gap]:
        unplaced = [Gap("log_damaged", None, None, None, finding.message) for finding in self.damaged]
        if self.alone:
            with suppress(Refusal):  # the reader meets that damage too, and reports it
                return gaps_around(self.newest.header, successor_nearby(self.newest.header))
            return unplaced
        headers = [link.header for link in self.links]
        return unplaced + gaps_between(
            headers, lambda header, seq: time_of(self.link(header.origin).log, seq)
        )


def origin_meant(typed: str, origins: Sequence[str]) -> str:
    """An origin may be shortened to the beginning of what follows `housebook/`, if only one begins so."""
    name = typed.strip()
    short = name.lower().removeprefix("housebook/")
    fits = [it for it in origins if it.removeprefix("housebook/").startswith(short)]
    return fits[0] if name not in origins and len(short) >= _SHORTEST_ORIGIN and len(fits) == 1 else name


def as_logs(logs: Logs | Path) -> Logs:
    return logs if isinstance(logs, Logs) else Logs.of(logs)


def read_chain(logs: Logs | Path, job: Callable[[Chain], T], now: str | None = None) -> T:
    """Run `job` on one view of each log that it looks into. Like `read`, it may run more than once."""
    return read_files(lambda files: job(_chain(as_logs(logs), files, now)))


def _followed_by_all(paths: Sequence[Path], later: Sequence[Path]) -> str:
    if len(paths) > 1:
        raise Refusal("bad_option", Hinted("Later logs go with one log only. ", Hint.GIVE_EACH_LOG))
    origin = header_at(paths[0]).origin
    for header in map(header_at, later):
        if origin not in header.earlier:
            raise Refusal("not_a_later_log", f"The log {header.origin} does not follow {origin}.")
    return origin


def _chain(logs: Logs, files: OpenFiles, now: str | None) -> Chain:
    paths = list({path.resolve(): path for path in (*logs.paths, *logs.later)}.values())
    origin = _followed_by_all(logs.paths, logs.later) if logs.later else None
    finds = logs.whole or logs.origin is not None
    headers, damaged = list[ChainHeader](), list[Finding]()
    for path in paths if finds or len(paths) > 1 else ():
        try:
            headers.append(header_at(path))
        except Damage as damage:
            so = "and is left out" if len(paths) > 1 else "so no other log was looked for"
            message = Hinted(f"{path.name} is too damaged to place in a chain, {so}. ", message_of(damage))
            damaged.append(Finding(damage.code, None, None, message))
    if not headers:
        if len(paths) > 1:
            raise Damage(damaged[0].code, damaged[0].message)
        return Chain([Link(files, paths[0], now)], alone=True, origin=logs.origin, damaged=damaged)
    headers = in_order(headers)
    if finds and (others := other_logs(headers)):
        headers = in_order([*headers, *others])
    links = [Link(files, header.path, now, header) for header in headers]
    for link, later in zip(links, headers[1:], strict=False):
        named = later.taken_over
        if named and named.origin == link.origin and named.size < link.header.head.size:
            link.cut = named
    alone = len(links) == 1 and not damaged and (not finds or len(headers[0].line) == 1)
    return Chain(links, alone=alone, origin=origin if logs.origin is None else logs.origin, damaged=damaged)
