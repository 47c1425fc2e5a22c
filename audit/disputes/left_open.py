"""Rounds that a rollover left open. Each seat needs an adjustment, which any log since may hold."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from housebook.audit.chain.reader import Chain, Link
from housebook.audit.disputes.across_logs import adjustments_in
from housebook.audit.log.entries import RoundStarted


class LeftOpen(NamedTuple):
    started: RoundStarted
    origin: str  # of the log that dealt it
    seats: list[int]  # those with no approved adjustment

    @property
    def name(self) -> str:
        """The round's id, with the seats that remain once any has been settled."""
        if len(self.seats) == len(self.started.seats):
            return self.started.round
        return f"{self.started.round} ({', '.join(f'seat {seat}' for seat in self.seats)})"


def unsettled(chain: Chain, links: Iterable[Link]) -> Iterator[LeftOpen]:
    """Of those that these logs took over."""
    for link in links:
        carried, follows = link.log.carried, link.log.created.follows
        if not (carried and follows):
            continue
        since = link, *chain.after(link)
        for started in carried.left_open:
            seats = range(1, len(started.seats) + 1)
            if left := [
                seat for seat in seats if not _is_adjusted(since, follows.origin, started.round, seat)
            ]:
                yield LeftOpen(started, follows.origin, left)


def _is_adjusted(links: Iterable[Link], origin: str, round_id: str, seat: int) -> bool:
    made = (it for link in links for it in adjustments_in(link, origin, round_id, [seat]))
    return any(it.status == "approved" for it in made)
