"""One rollover: a log against the earlier log that it says it follows."""

from housebook import games
from housebook.audit.log.entries import Follows, LogCarried, RoundStarted
from housebook.audit.log.notes import Head
from housebook.audit.log.reader import replaced_while_read
from housebook.audit.verification.headers import head_in
from housebook.audit.verification.log_result import LogResult
from housebook.audit.verification.segments import Handover
from housebook.engine.rules import Rules
from housebook.engine.shuffle import commitment, round_seed

_SETTINGS = ("mode", "operator", "timezone", "day_starts")


def check_link(earlier: LogResult, later: LogResult, follows: Follows) -> bool:
    """Whether the link could be checked. Both logs must be as they were signed."""
    named = head_in(follows.head)
    if not (named and earlier.created and later.created and later.carried):
        return False
    if follows.verifier_key != earlier.created.verifier_key:
        message = f"{later.path} follows a log with the origin of {earlier.path}, but with another key."
        _both(earlier, later, "chain_key_mismatch", message)
        return True
    if named.size > (size := earlier.verdict.entries):
        message = f"{later.path} took over after {named.size} entries, but this log ends after {size}."
        earlier.find("tail_cut", message, size)
        return False
    if named.size and named.size not in earlier.handovers:
        raise replaced_while_read(later.path)
    if earlier.roots.get(named.size) != named.root:
        message = f"{later.path} names a signed head that {earlier.path} never had."
        _both(earlier, later, "two_histories", message)
        return True
    _check_tail(earlier, later, named, head_in(follows.lost_head))
    _check_successor_key(earlier, later, later.created.verifier_key)
    if changed := [
        name for name in _SETTINGS if getattr(earlier.created, name) != getattr(later.created, name)
    ]:
        later.find("carried_mismatch", f"Not as in {earlier.path}: {', '.join(changed)}.", 0)
    _check_carried(earlier, later, earlier.handovers[named.size], later.carried)
    _check_shift_keys(earlier, later, earlier.handovers[named.size], later.carried)
    return True


def _both(earlier: LogResult, later: LogResult, code: str, message: str) -> None:
    """Which of the two is false cannot be told from the logs."""
    earlier.find(code, message)
    later.find(code, message, 0)


def _check_tail(earlier: LogResult, later: LogResult, named: Head, lost: Head | None) -> None:
    """Entries after the named head are the lost tail, found again, or else a second history."""
    size = earlier.verdict.entries
    if lost and lost.size <= size and earlier.roots.get(lost.size) != lost.root:
        _both(
            earlier, later, "two_histories", f"{later.path} names a lost head that {earlier.path} never had."
        )
    elif size > named.size:
        message = (
            f"Entries {named.size} to {size - 1} of {earlier.path} were not carried over to {later.path}"
        )
        if lost and size <= lost.size:
            later.warn("lost_tail_given", f"{message}. They are what the rollover recorded as lost.", 0)
        else:
            _both(earlier, later, "written_after_rollover", f"{message}, which does not record them as lost.")


def _check_successor_key(earlier: LogResult, later: LogResult, key: str) -> None:
    if earlier.successor_key is None:
        message = f"{earlier.path} was never closed, so its key does not vouch for this log's key."
        later.warn("successor_not_named", message, 0)
    elif earlier.successor_key != key:
        message = f"{earlier.path} names the key {earlier.successor_key} as its successor, not this log's."
        later.find("wrong_successor", message, 0)


def _check_carried(earlier: LogResult, later: LogResult, due: Handover, entry: LogCarried) -> None:
    fields = [name for name in due.carried.__struct_fields__ if name != "tokens"]
    wrong = [name for name in fields if getattr(entry.carried, name) != getattr(due.carried, name)]
    # A token whose secret was lost stays behind. None may appear, or change hands.
    if not entry.carried.tokens.items() <= due.carried.tokens.items():
        wrong.append("tokens")
    if entry.left_open != due.left_open:
        wrong.append("left_open")
    if entry.last_rounds not in (None, due.last_rounds):
        wrong.append("last_rounds")
    if wrong:
        message = f"What is carried over is not what {earlier.path} ended with: {', '.join(wrong)}."
        later.find("carried_mismatch", message, 1)


def _check_shift_keys(earlier: LogResult, later: LogResult, due: Handover, entry: LogCarried) -> None:
    """The earlier log's segments checked its ended rounds against these keys. That leaves the open ones."""
    for number, key in entry.shift_keys.items():
        if commitment(bytes.fromhex(key)) != due.shifts.get(int(number)):
            message = (
                f"The key given for shift {number} of {earlier.path} is not one that it had yet to reveal."
            )
            later.find("shift_key_mismatch", message, 1)
            continue
        for started in due.left_open:
            if started.shift == int(number):
                _check_left_open(earlier, started, due.carried.rules[started.rules], bytes.fromhex(key))


def _check_left_open(log: LogResult, started: RoundStarted, rules: Rules, shift_key: bytes) -> None:
    seed, play = round_seed(shift_key, started.round), games.start(rules, started.seats)
    upcard = games.plan(rules, play).upcard(games.cards_out(rules, play, seed, started.client_seed))
    if commitment(seed) != started.commitment:
        message = f"The seed committed to does not come from the key of shift {started.shift}."
        log.find("seed_not_from_shift", message, started.seq, started.round)
    elif upcard != started.upcard:
        message = f"The upcard is recorded as {started.upcard}, but the seed gives {upcard}."
        log.find("card_mismatch", message, started.seq, started.round)
