"""Rounds that a rollover left open. Any log since may hold the adjustment that settles one."""

from collections.abc import Iterable, Iterator

from housebook.audit.chain.reader import Chain, Link
from housebook.audit.controls.history import SEATS
from housebook.audit.disputes.across_logs import adjustments_in
from housebook.audit.log.entries import RoundStarted


def unsettled(chain: Chain, links: Iterable[Link]) -> Iterator[tuple[RoundStarted, str]]:
    """Those that these logs took over, each with the origin of the log that dealt it."""
    for link in links:
        carried, follows = link.log.carried, link.log.created.follows
        if not (carried and follows):
            continue
        since = link, *chain.after(link)
        for started in carried.left_open:
            made = (it for log in since for it in adjustments_in(log, follows.origin, started.round, SEATS))
            if not any(it.status == "approved" for it in made):
                yield started, follows.origin
