"""A template as a reply, inside the frame that every page shares."""

from functools import cache, partial
from uuid import uuid4

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from housebook.audit.log.entries import MAX_REASON_CHARACTERS
from housebook.engine.errors import Refusal
from housebook.floor.credentials import PASSWORD_CHARACTERS
from housebook.floor.inputs import PLAYER_NOTE_NOTICE, REASON_NOTICE
from housebook.games.description import describe
from housebook.language.text import printable
from housebook.language.words import ENGLISH
from housebook.present.games.cards import face
from housebook.server.console.forms import Form
from housebook.server.console.unsent import unsent_form
from housebook.server.console.wording import as_logged, grouped, plain, with_suits
from housebook.server.context import context_of
from housebook.server.errors import Wait, status_of

# After a redirect, the address names one of these. It never carries the words themselves.
_DONE = {
    "proposed": "The proposal is in the log.",
    "decided": "Your decision is in the log.",
    "saved": "The change is in the log.",
    "backed_up": "The backup is written and verified.",
    "rolled_over": "Play goes on in a new log. Back it up, and give auditors its new key.",
    "complained": "The complaint is in the log.",
    "voided": "The round is void.",
    "password": "The password is changed.",
    "signed_out": "You are signed out.",
}


def _shown(value: object) -> object:
    """Other people's text must not reorder a line or hide part of itself. Markup is left as it is."""
    return printable(value, lines=True) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def environment() -> Environment:
    templates = Environment(
        loader=ChoiceLoader([PackageLoader("housebook.server.console"), PackageLoader("housebook.present")]),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {
        "as_logged": as_logged,
        "plain": plain,
        "with_suits": with_suits,
        "grouped": grouped,
    }
    templates.globals |= {
        "new_id": uuid4,
        "face": face,
        "describe": partial(describe, ENGLISH),
        "words": ENGLISH,
        "REASON_NOTICE": REASON_NOTICE,
        "PLAYER_NOTE_NOTICE": PLAYER_NOTE_NOTICE,
        "MAX_REASON_CHARACTERS": MAX_REASON_CHARACTERS,
        "LEAST_PASSWORD_CHARACTERS": PASSWORD_CHARACTERS[0],
    }
    return templates


def page(request: Request, template: str, sent: Form | None = None, /, **values: object) -> Response:
    """`sent` is the form that led here. If it was refused, the reply has that refusal's status."""
    context, sent = context_of(request), sent or Form()
    service, refusal = context.service, sent.refusal
    frame = {
        "context": context,
        "sent": sent,
        "unsent": unsent_form(request),
        "created": service.floor.state.created,
        "when": service.calendar.shown,
        "done": _DONE.get(request.query_params.get("done", "")),
    }
    response = HTMLResponse(environment().get_template(template).render(frame | values))
    if refusal:
        context.refused, response.status_code = refusal.code, status_of(refusal)
        if refusal.code == "analysis_running" and request.method == "GET":
            response.headers["Refresh"] = "2"  # until the figures are ready
    if isinstance(refusal, Wait):
        response.headers["retry-after"] = str(refusal.seconds)
    return response


def see(path: str, done: str | None = None) -> Response:
    """After a write, so that reloading the page does not send the form again."""
    return RedirectResponse(f"{path}?done={done}" if done else path, 303)


def error_page(request: Request, status: int, refusal: Refusal) -> Response:
    response = page(request, "error.html", status=status, refusal=refusal)
    response.status_code = status
    return response
