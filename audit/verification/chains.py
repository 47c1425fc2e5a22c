"""Checks between logs: copies of one log, chains of rollovers, and how far an anchor reaches."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise

from housebook.audit.log.entries import Follows
from housebook.audit.log.reader import read
from housebook.audit.verification.adjustments import faults_in_earlier
from housebook.audit.verification.headers import head_in
from housebook.audit.verification.links import check_link
from housebook.audit.verification.log_result import LogResult
from housebook.audit.verification.recorded import late_faults
from housebook.engine.errors import Damage


def check_chains(logs: Sequence[LogResult]) -> None:
    """Adds to each log's verdict. A log that is not as it was signed is evidence against no other."""
    given = {log.verdict.origin for log in logs}
    signed = [log for log in logs if log.signed and log.created]
    longest = {log.verdict.origin: log for log in sorted(signed, key=lambda log: log.verdict.entries)}
    named_by = {log.successor: log for log in signed}
    links = []
    for log in signed:
        _compare_copies(log, longest[log.verdict.origin])
        if follows := log.follows:
            _state_gap(log, follows)
            earlier = longest.get(follows.origin)
            if earlier and check_link(earlier, log, follows):
                links.append((earlier, log))
            else:
                why = "is not whole" if follows.origin in given else "was not given"
                message = f"It follows {follows.origin}, which {why}, so what was carried over is unchecked."
                log.warn("link_not_checked", message, 0)
        if (closed := named_by.get(log.verdict.origin)) and log.verdict.follows != closed.verdict.origin:
            message = f"{closed.path} names this log as its successor, but this log does not follow it."
            log.find("wrong_successor", message, 0)
        if log.successor and log.successor not in given:
            log.warn("successor_not_given", f"It was rolled over to {log.successor}, which was not given.")
        ancestors = {origin: longest[origin] for origin in log.earlier_logs if origin in longest}
        _check_shift_keys(log, list(ancestors.values()))
        _check_adjustments(log, ancestors, signed)
        _check_sequels(log, ancestors)
        _check_complaints(log, ancestors)
    _check_one_successor(signed)
    _spread_anchors(links)


def _compare_copies(log: LogResult, longest: LogResult) -> None:
    size = log.verdict.entries
    # A writer may have moved the head since the first header, so they meet at the last size that both know.
    common = max(log.roots.keys() & longest.roots.keys(), default=size)
    if log.roots.get(common) != longest.roots.get(common):
        for copy in (log, longest):
            copy.find("two_histories", f"{log.path} and {longest.path} have one origin, but other entries.")


def _state_gap(log: LogResult, follows: Follows) -> None:
    named, lost = head_in(follows.head), head_in(follows.lost_head)
    if named is None or follows.gap == "none":
        return
    if lost is None:
        what = (
            f"Nobody knows whether {follows.origin} had entries after the {named.size} that were carried over"
        )
    elif lost.size > named.size:
        what = f"Entries {named.size} to {lost.size - 1} of {follows.origin}, and perhaps more, were lost"
    else:
        what = f"The key of {follows.origin} signed entries other than those that were carried over"
    log.warn("gap", f"There is a gap before this log. {what}.", 0)


def _check_one_successor(logs: Sequence[LogResult]) -> None:
    """Each log names all that came before it, so a fork shows even where the logs beside it are not given."""
    claims: dict[str, dict[str, list[LogResult]]] = defaultdict(lambda: defaultdict(list))
    for log in logs:
        line = [*log.earlier_logs, log.verdict.origin, log.successor]
        for origin, successor in pairwise(filter(None, line)):
            claims[origin][successor].append(log)
    for origin, successors in claims.items():
        if len(successors) > 1:
            message = f"{origin} has more than one successor: {', '.join(sorted(successors))}."
            for claimants in successors.values():
                for log in claimants:
                    log.find("two_successors", message)


def _check_shift_keys(log: LogResult, ancestors: Sequence[LogResult]) -> None:
    """Rounds are numbered afresh in each log, so an old shift key would deal the old cards again."""
    for earlier in ancestors:
        if log.shift_commitments & earlier.shift_commitments:
            log.find("shift_key_repeated", f"A shift uses a key that {earlier.path} had already used.")


def _check_adjustments(log: LogResult, ancestors: dict[str, LogResult], logs: Sequence[LogResult]) -> None:
    """The writer cannot see into an earlier log, so a slip is only a warning until it is approved."""
    entries = [*log.adjustments.values(), *log.waiting]
    approvals = {entry.change: seq for seq, entry in log.adjustments.items()}
    for origin in sorted({entry.origin or "" for entry in entries}):
        earlier, faults = ancestors.get(origin), None
        if earlier:
            with suppress(Damage):
                its_own = [entry for entry in entries if entry.origin == origin]
                faults = read(earlier.path, partial(faults_in_earlier, entries=its_own))
        if earlier is None or faults is None:
            message = f"Adjustments name rounds of {origin}. Give that log, whole, to check them."
            log.warn("adjustment_not_checked", message)
            continue
        for entry, code, message in faults:
            seq = approvals.get(entry.change)
            if seq is None:
                log.warn(code, f"{entry.change} is not yet approved. {message}", None, entry.round)
            elif code == "no_such_round" and _may_have_lost_its_tail(earlier, logs):
                log.warn(code, f"{entry.change} may name a round in the gap. {message}", seq, entry.round)
            else:
                log.find(code, f"{entry.change} was approved. {message}", seq, entry.round)


def _check_complaints(log: LogResult, ancestors: dict[str, LogResult]) -> None:
    """A warning, since a complaint moves no money, and is taken even if its round's log is not at hand."""
    for origin in sorted({entry.origin or "" for entry in log.complaints}):
        its_own, faults = [entry for entry in log.complaints if entry.origin == origin], None
        if origin in ancestors:
            with suppress(Damage):
                faults = read(ancestors[origin].path, partial(faults_in_earlier, entries=its_own))
        if faults is None:
            message = f"Complaints name rounds of {origin}. Give that log, whole, to check them."
            log.warn("complaint_not_checked", message)
        for entry, code, message in faults or ():
            log.warn(code, f"{entry.complaint}: {message}", entry.seq, entry.round)


def _check_sequels(log: LogResult, ancestors: dict[str, LogResult]) -> None:
    """Payments and corrections of rounds that were dealt by hand before a rollover."""
    for origin in sorted({it.origin for it in log.sequels}):
        since = log.earlier_logs[log.earlier_logs.index(origin) :] if origin in log.earlier_logs else ()
        faults = None
        if since and all(name in ancestors for name in since):
            between = [it for name in since[1:] for it in ancestors[name].sequels if it.origin == origin]
            its_own = [it for it in log.sequels if it.origin == origin]
            with suppress(Damage):
                faults = read(ancestors[origin].path, partial(late_faults, between=between, sequels=its_own))
        if faults is None:
            message = f"Entries name recorded rounds of {origin}. Give it, and each log since, to check them."
            log.warn("adjustment_not_checked", message)
        for sequel, code, message in faults or ():
            log.find(code, message, sequel.entry.seq, sequel.round)


def _may_have_lost_its_tail(earlier: LogResult, logs: Sequence[LogResult]) -> bool:
    gaps = {log.follows.gap for log in logs if log.follows and log.follows.origin == earlier.verdict.origin}
    return earlier.successor_key is None and gaps != {"none"}


def _spread_anchors(links: Sequence[tuple[LogResult, LogResult]]) -> None:
    """A log vouches for the head that it follows, and for the one key that it named on closing."""
    sound = [(earlier, later) for earlier, later in links if earlier.verdict.ok and later.verdict.ok]
    sound.sort(key=lambda link: len(link[1].earlier_logs))
    for earlier, later in reversed(sound):
        named = head_in(later.follows.head) if later.follows else None
        if named and later.verdict.anchored:
            _anchor(earlier, later)
        if named and later.verdict.checkpoint_entries:
            earlier.verdict.checkpoint_entries = max(earlier.verdict.checkpoint_entries, named.size)
    for earlier, later in sound:
        if earlier.verdict.anchored and earlier.successor_key:
            _anchor(later, earlier)


def _anchor(log: LogResult, through: LogResult) -> None:
    if not log.verdict.anchored:
        log.verdict.anchored, log.verdict.anchored_through = True, through.verdict.origin
