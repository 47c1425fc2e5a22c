"""From a round and a seat that a person names, in this log or an earlier one, to a proposed adjustment."""

from functools import partial

from housebook.audit.chain.reader import Logs, origin_meant, read_chain
from housebook.audit.disputes.across_logs import earlier_round
from housebook.audit.log import entries as kinds
from housebook.audit.log.entries import Header, table_of
from housebook.audit.log.records import require_seat
from housebook.engine.errors import Refusal
from housebook.engine.hints import Hint, Hinted
from housebook.engine.money import Currency
from housebook.engine.rules import Rules
from housebook.floor.journal import Journal


def adjustment_proposal(
    journal: Journal,
    header: Header,
    round_id: str,
    seat: int,
    amount: str,
    reason: str,
    origin: str | None,
    currency: Currency | None,
    player_note: str | None,
) -> kinds.AdjustmentProposed:
    earlier = earlier_log(journal, origin)
    rules = round_played(journal, round_id, seat, earlier)
    money = rules.currency if rules else currency or _only_currency(journal, table_of(round_id))
    if currency and currency.code != money.code:
        raise Refusal("wrong_currency", f"{round_id} was played in {money.code}, not {currency.code}.")
    return kinds.AdjustmentProposed(
        **header,
        change=journal.state.next_adjustment,
        round=round_id,
        seat=seat,
        amount=money.units(amount),
        currency=money.code,
        decimals=money.decimals,
        reason=reason,
        origin=earlier,
        player_note=player_note,
    )


def earlier_log(journal: Journal, typed: str | None) -> str | None:
    """The origin that was meant, or None for this log's own."""
    own = journal.keys.origin
    meant = typed and origin_meant(typed, (*journal.state.earlier_logs, own))
    return None if meant == own else meant


def round_played(journal: Journal, round_id: str, seat: int, origin: str | None) -> Rules | None:
    """Refuses a round or a seat that there was not. Returns its rules, unless its log cannot be read."""
    state, log = journal.state, journal.store.log()
    started = None
    if origin is None:
        started = journal.history().round(round_id).started
    elif log.carried and origin == state.earlier_logs[-1]:
        started = next((left for left in log.carried.left_open if left.round == round_id), None)
    rules = state.rules[started.rules] if started else None
    if started is None and origin in state.earlier_logs:
        logs = Logs.of(journal.path, whole=True)
        if record := read_chain(logs, partial(earlier_round, origin, round_id)):
            started, rules = record.started, record.rules
    if started:
        require_seat(started, seat)
    return rules


def _only_currency(journal: Journal, table: str) -> Currency:
    """For a round that this log does not hold: its table's currency, unless that is in any doubt."""
    state, history = journal.state, journal.history()
    currencies = {rules.currency for rules in state.rules.values() if table in state.tables}
    if len(currencies) > 1:
        held = {it for event in history.of_table(table) for it in (event.tenure.rules, event.tenure.replaced)}
        currencies = {state.rules[digest].currency for digest in held if digest and digest in state.rules}
    if len(currencies) != 1:
        raise Refusal(
            "currency_needed", Hinted("This log cannot tell that round's currency. ", Hint.GIVE_CURRENCY)
        )
    return currencies.pop()
