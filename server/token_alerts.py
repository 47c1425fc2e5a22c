"""Tokens that will soon stop a program, or have."""

from collections.abc import Iterator

from housebook.floor.floor import Floor
from housebook.present.office.staff import expiry_status
from housebook.server.alerts import Alert


def token_alerts(floor: Floor) -> Iterator[Alert]:
    state = floor.state
    for id, terms in state.access.terms.items():  # it is replaced and never changed, so it can be walked
        user, status = state.tokens.get(id), expiry_status(terms.expires, floor.journal.now)
        if user and terms.expires and status != "active":
            named = f"{id} ({terms.label})" if terms.label else id
            ends = "expired" if status == "expired" else "expires"
            yield Alert(
                "warn",
                f"The token {named} of {user} {ends} at {floor.calendar.shown(terms.expires)}.",
                "Have an admin give its program a new token, and revoke this one.",
                f"/users/{user}",
            )
