"""A proposal that has warnings goes ahead only once the person has ticked that they read them."""

from collections.abc import Awaitable, Sequence
from hashlib import sha256

from fastapi import Request, Response

from housebook.audit.controls.proposals import ChangeRecord
from housebook.engine.errors import Refusal
from housebook.floor.acts import Confirm
from housebook.present.office.meters import meter_facts
from housebook.present.office.proposal import ChangeWithWarningsReply, account_facts, warnings_json
from housebook.reports.cautions import Cautions
from housebook.server.console.forms import Form
from housebook.server.console.pages import page


class _Unconfirmed(Refusal):
    def __init__(self, change: ChangeWithWarningsReply) -> None:
        super().__init__(
            "not_confirmed", "Nothing was done. Read the warnings, and tick the box to go ahead."
        )
        self.change = change


def _fingerprint(warnings: Sequence[str]) -> str:
    return sha256(repr(warnings).encode()).hexdigest()[:16]


def confirm_warnings(form: Form) -> Confirm:
    def confirm(record: ChangeRecord, cautions: Cautions) -> None:
        if cautions.warnings and form.text("confirmed") != _fingerprint(cautions.warnings):
            raise _Unconfirmed(warnings_json(record, cautions))

    return confirm


def proposal_values(change: ChangeWithWarningsReply) -> dict[str, object]:
    facts = account_facts(change["account"]) if change["account"] else []
    facts += meter_facts(change["meter"], change["meters"]) if change["meter"] else ()
    return {"change": change, "facts": facts, "mark": _fingerprint(change["warnings"])}


async def or_confirm_page(request: Request, form: Form, proposing: Awaitable[Response]) -> Response:
    """For an adjustment that is proposed with `confirm_warnings`."""
    try:
        return await proposing
    except _Unconfirmed as unconfirmed:
        if not form.wants_page:
            raise
        return page(request, "change_confirm.html", form, **proposal_values(unconfirmed.change))
