"""Jackpot meters, which tables share by name: what one holds, and what a proposal does to it."""

from collections.abc import Iterator

from msgspec.structs import asdict

from housebook.audit.entries import ChangeProposed
from housebook.audit.state import State, meter_key
from housebook.engine.rules import CaribbeanRules, Jackpot, Rules


def _jackpot(rules: Rules) -> Jackpot | None:
    return rules.side_bets.jackpot if isinstance(rules, CaribbeanRules) else None


def meter_text(state: State, rules: Rules) -> str | None:
    """What the jackpot stands at. Until a first bet moves it, that is its reset."""
    if (jackpot := _jackpot(rules)) is None:
        return None
    meter = state.meters.get(meter_key(rules) or "")
    return rules.currency.text(meter.amount if meter else jackpot.reset)


def meter_warnings(state: State, proposal: ChangeProposed) -> Iterator[str]:
    """They speak of the floor as it is now, so a proposal that no longer waits has none."""
    if proposal.change not in state.changes:
        return
    after = state.rules[proposal.rules]
    playing = [(name, table.tenure.rules) for name, table in state.tables.items() if table.status != "closed"]
    coming = [(name, change.rules) for change in state.scheduled() for name in change.replaces]
    others = [(name, state.rules[held]) for name, held in playing + coming if name not in proposal.replaces]
    yield from _shared_on_other_terms(after, others)
    in_play = {meter_key(after), *(meter_key(rules) for _, rules in others)}
    dropped = {meter_key(state.rules[old]): state.rules[old] for old in proposal.replaces.values() if old}
    for key, rules in dropped.items():
        if key in state.meters and key not in in_play and (jackpot := _jackpot(rules)):
            held = rules.currency.labelled(state.meters[key].amount)
            yield f"the meter {jackpot.meter} holds {held}, and after this change no table plays for it"


def _shared_on_other_terms(after: Rules, others: list[tuple[str, Rules]]) -> Iterator[str]:
    for name, rules in others:
        if (ours := _jackpot(after)) and (theirs := _jackpot(rules)) and meter_key(rules) == meter_key(after):
            terms = [
                term.removesuffix("_millionths")
                for term, value in asdict(ours).items()
                if value != getattr(theirs, term)
            ]
            if rules.deck != after.deck:
                terms.append("deck")
            if terms:
                yield (
                    f"the meter {ours.meter} is shared with {name}, where these differ: {', '.join(terms)}. "
                    "For a jackpot of its own, give the meter another name"
                )
