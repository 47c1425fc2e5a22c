"""Opening and deciding complaints. Upholding one proposes its adjustment in the same commit."""

import re
from datetime import timedelta
from functools import partial
from typing import get_args

from housebook.audit.controls.complaints import require_open
from housebook.audit.controls.state import refuse
from housebook.audit.disputes.complaints import ComplaintRecord, read_complaint
from housebook.audit.log import entries as kinds
from housebook.audit.log.entries import COMPLAINT_ID, MAX_REASON_CHARACTERS, AnyEntry, Header
from housebook.audit.log.times import Calendar
from housebook.engine.errors import Refusal
from housebook.engine.money import Currency
from housebook.floor import inputs
from housebook.floor.acts import Confirm, MakeEntries, act, check_act
from housebook.floor.adjustments import adjustment_proposal, earlier_log, round_played
from housebook.floor.journal import IdempotencyInput, Journal

DUE_DAYS = 10  # unless a date is given
CATEGORIES: tuple[kinds.ComplaintCategory, ...] = get_args(kinds.ComplaintCategory)
REFERENCE_NOTICE = (
    "The ticket or letter that holds the player's own words, such as ZD-48213. "
    "It is kept for ever, so never use a name."
)


def complaint_id(typed: str) -> str:
    if not re.fullmatch(COMPLAINT_ID, name := typed.strip().upper()):
        raise Refusal("no_such_complaint", f"{typed[:20]!r} is no complaint's id. Those are like K1.")
    return name


def _reference(typed: str | None) -> str | None:
    """With no space and no @, it cannot hold a sentence or an e-mail address."""
    reference = (typed or "").strip()
    if reference and not re.fullmatch(kinds.CASE_REFERENCE, reference):
        raise Refusal(
            "bad_reference",
            "A reference is up to 64 of A-Z, a-z, 0-9 and . _ / # : - with no spaces, such as ZD-48213. "
            "What the player wrote stays out of the log.",
        )
    return reference or None


class Complaints:
    def __init__(self, journal: Journal, calendar: Calendar) -> None:
        self._journal, self._calendar = journal, calendar

    def open(
        self,
        by: str,
        round_id: str,
        seat: int,
        category: str,
        due: str | None = None,
        reference: str | None = None,
        origin: str | None = None,
        *,
        request_id: str | None = None,
    ) -> ComplaintRecord:
        """`due` is as it was typed. A date alone means the end of that gaming day."""
        kind = next((it for it in CATEGORIES if it == category), None)
        if kind is None:
            message = f"{category[:40]!r} is no category. The categories are {', '.join(CATEGORIES)}."
            raise Refusal("bad_category", message)
        outside, calendar = _reference(reference), self._calendar

        def make(header: Header) -> list[AnyEntry]:
            state, earlier = self._journal.state, earlier_log(self._journal, origin)
            round_played(self._journal, round_id, seat, earlier)
            usual = calendar.gaming_day(header["time"]) + timedelta(days=DUE_DAYS)
            return [
                kinds.ComplaintOpened(
                    **header,
                    complaint=state.next_complaint,
                    round=round_id,
                    seat=seat,
                    origin=earlier,
                    category=kind,
                    reference=outside,
                    due=calendar.moment(due or usual.isoformat(), day_end=True),
                )
            ]

        call = (request_id, by, "complain", round_id, seat, kind, due, outside, origin)
        return self._act(kinds.ComplaintOpened, call, make)

    def decide(
        self,
        by: str,
        complaint: str,
        outcome: kinds.ComplaintOutcome,
        reason: str,
        amount: str | None = None,
        currency: Currency | None = None,
        *,
        player_note: str | None = None,
        confirm: Confirm | None = None,
        request_id: str | None = None,
    ) -> ComplaintRecord:
        """With `amount`, a decimal as typed, an adjustment is proposed. `confirm` is asked about that."""
        name, why, note = complaint_id(complaint), inputs.reason(reason), inputs.player_note(player_note)
        if outcome != "upheld" and amount is not None:
            raise Refusal("bad_amount", "A complaint that is rejected pays nothing. Leave out the amount.")

        def make(header: Header) -> list[AnyEntry]:
            state, decision = self._journal.state, partial(kinds.ComplaintDecided, **header)
            require_open(state, name, refuse)
            if amount is None:
                return [decision(complaint=name, outcome=outcome, reason=why, player_note=note)]
            about, because = state.complaints[name].opened, f"Complaint {name} is upheld: {why}"
            made = adjustment_proposal(
                self._journal,
                header | {"request": None},
                about.round,
                about.seat,
                amount,
                because[:MAX_REASON_CHARACTERS],
                about.origin,
                currency,
                note,
            )
            if made.amount < 0:
                message = "Upholding pays the player. To take money back, propose an adjustment by itself."
                raise Refusal("bad_amount", message)
            return [made, decision(complaint=name, outcome=outcome, reason=why, adjustment=made.change)]

        call = (request_id, by, "decide complaint", name, outcome, why, amount, currency, note)
        return self._act(kinds.ComplaintDecided, call, make, confirm)

    def _act(
        self, kind: type, call: IdempotencyInput, make: MakeEntries, confirm: Confirm | None = None
    ) -> ComplaintRecord:
        def checked(header: Header) -> list[AnyEntry]:
            made, history = make(header), self._journal.history()
            check_act(self._journal, made, made[0], confirm)
            if (name := getattr(made[-1], "complaint", "")) in history.index.complaints:
                read_complaint(history, name)  # so that damage refuses the act, and not its answer
            return made

        def work() -> ComplaintRecord:
            name = getattr(act(self._journal, kind, call, checked), "complaint", "")
            return self._journal.look_up(lambda history: read_complaint(history, name))

        return self._journal.transact(work)
