"""Prizes and corrections of rounds that were dealt by hand, as their approver and the reports tell them."""

from collections.abc import Iterator

from housebook.audit.controls.history import History
from housebook.audit.disputes.replay import replay_alone
from housebook.audit.log.entries import CorrectionProposed, PrizeProposed, RoundProposal
from housebook.audit.log.times import later
from housebook.engine.round import Result
from housebook.games.by_hand import whose

_LATE_SECONDS = 3600


def round_proposal_summary(made: RoundProposal) -> str:
    where, money = made.round + (f" in {made.origin}" if made.origin else ""), made.money.labelled
    if isinstance(made, PrizeProposed):
        prizes = ", ".join(f"{money(it.amount)} to seat {it.seat}" for it in made.seats)
        return f"Jackpot prize of {prizes} of {where}"
    changes = [
        f"seat {it.seat} is due {money(abs(it.amount))} {'more' if it.amount > 0 else 'less'}"
        for it in made.seats
    ]
    return f"Correct the cards of {where}: {', '.join(changes) or 'no payout changes'}"


def changed_hands(before: Result, after: Result) -> Iterator[tuple[str, str, str]]:
    """Whose cards a correction changes, from what, and to what."""
    seen = set[int]()
    for old, new in zip(before.deal, after.deal, strict=False):
        if old.cards != new.cards:
            name = f"Seat {old.to}'s draw" if old.to in seen else whose(old.to)
            yield name, " ".join(old.cards), " ".join(new.cards)
        seen.add(old.to)


def for_approver(history: History, made: RoundProposal) -> tuple[list[tuple[str, str]], list[str]]:
    """Labelled facts to set beside the video, and warnings."""
    facts, warnings = list[tuple[str, str]](), list[str]()
    if made.meter:
        when = "If it is rejected" if isinstance(made, PrizeProposed) else "On approval"
        does = "goes back on" if made.meter.amount >= 0 else "comes off"
        facts.append(
            (when, f"{made.money.labelled(abs(made.meter.amount))} {does} the meter {made.meter.name}")
        )
        if isinstance(made, CorrectionProposed):
            warnings.append("the right cards change what the jackpot pays")
    if made.origin:
        deal = made.result.deal if isinstance(made, CorrectionProposed) else ()
        warnings.append(f"{made.round} is in the earlier log {made.origin}. Replay it first")
        return [*((whose(it.to), " ".join(it.cards)) for it in deal), *facts], warnings
    replayed = replay_alone(history, made.round)
    started, standing = replayed.started, replayed.standing
    if replayed.findings or not (standing and (by_hand := started.by_hand)):
        return facts, [*warnings, f"{made.round} does not verify"]
    shown = history.log.calendar.shown
    named = (("Table's number", by_hand.number), ("Croupier", by_hand.croupier))
    about = [("Dealt", shown(by_hand.dealt_at)), ("Recorded", f"{shown(started.time)}, by {started.by}")]
    about += [(label, value) for label, value in named if value]
    before = standing.ended.result
    if isinstance(made, CorrectionProposed):
        earlier = [it.result for it, approval in standing.corrections if approval.seq < made.seq]
        before = earlier[-1] if earlier else before
        about += [(name, f"from {old} to {new}") for name, old, new in changed_hands(before, made.result)]
    else:
        about += [
            (whose(it.to), " ".join(it.cards))
            for it in before.deal
            if it.to <= 0 or it.to in {s.seat for s in made.seats}
        ]
        if later(by_hand.dealt_at, _LATE_SECONDS) < started.time:
            warnings.append(
                "the round was recorded over an hour late, and the prize is of the meter as it then stood"
            )
    if by_hand.irregular:
        warnings.append(f"the round was recorded as irregular: {by_hand.irregular.reason}")
    return [*about, *facts], warnings
