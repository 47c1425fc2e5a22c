"""A form that was not taken keeps what was typed, so that it can be sent again.

The values travel in the page, and the service stores nothing. They are never acted on without a further
press of a button, by someone who is signed in and has them in view.
"""

from typing import Any, NamedTuple
from urllib.parse import quote

from starlette.datastructures import ImmutableMultiDict
from starlette.requests import Request

from housebook.rules.form.fields import PREFIX
from housebook.server.context import context_of
from housebook.server.sessions import local_path

SIGN_IN_FIELDS = ("sign_in_user", "sign_in_password", "sign_in_otp")

_PASSWORDS = {
    "current": "Current password",
    "password": "New password",
    "again": "New password again",
    "otp": "Code",
    "new_otp": "Code from the new key",
}
_UNSEEN = ("otp_secret", "request_id", "checked", "do", "start")  # the page's own, which nobody typed
_RULES_FORM = "draft"  # the text under the editor's form, whose many fields are not listed one by one
_LABELS = {"yaml": "Rules", "at": "Date", "at_time": "Time", "player_note": "Note for the player"}


class UnsentForm(NamedTuple):
    action: str
    kept: list[tuple[str, str]]
    passwords: dict[str, str]  # labels by name. No page holds a password, so these are typed again
    files: list[str]  # likewise, to be chosen again

    @property
    def typed(self) -> list[tuple[str, str]]:
        """Each value that a person gave, with a label."""
        in_form = _RULES_FORM in dict(self.kept) and "yaml" not in dict(self.kept)
        return [("Rules", "The form, with your changes")] * in_form + [
            (_LABELS.get(name, name.replace("_", " ").capitalize()), value.replace("\r\n", "\n"))
            for name, value in self.kept
            if value.strip() and name not in (*_UNSEEN, _RULES_FORM) and PREFIX not in name
        ]


def unsent_form(request: Request) -> UnsentForm | None:
    """None unless the request is a form with something in it to lose."""
    values: ImmutableMultiDict[str, Any] | None = context_of(request).form
    if values is None:
        return None
    form = UnsentForm(local_path(quote(request.scope["path"])), [], {}, [])
    for name, value in values.multi_items():
        if name == "ask_password" and value in _PASSWORDS:
            form.passwords[value] = _PASSWORDS[value]
        elif name == "ask_file":
            form.files.append(str(value))
        elif not isinstance(value, str):
            form.files.extend([name] if value.filename and name not in form.files else [])
        elif name in _PASSWORDS:
            form.passwords.update({name: _PASSWORDS[name]} if value else {})
        elif name not in ("csrf", *SIGN_IN_FIELDS):
            form.kept.append((name, value))
    return form if form.typed or form.passwords or form.files else None
