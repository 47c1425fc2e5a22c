"""Finding a round, replaying it, and what settles a dispute over it."""

import re
from contextlib import suppress
from functools import partial
from importlib.resources import files
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import Request, Response

from housebook.audit.chain.reader import Chain, Link, Logs, read_chain
from housebook.audit.controls.history import SEATS
from housebook.audit.disputes import across_logs, search
from housebook.audit.disputes.replay import Replay
from housebook.audit.disputes.time_window import WEEKDAYS
from housebook.audit.log.entries import read_round_id, table_of
from housebook.engine.errors import Refusal
from housebook.engine.notation import Language
from housebook.engine.ranking import CATEGORIES
from housebook.floor.complaints import DUE_DAYS, REFERENCE_NOTICE
from housebook.floor.recorded_rounds import CorrectedCards, CorrectedSeat
from housebook.games.table import narrator_of
from housebook.language.words import ENGLISH
from housebook.present.disputes import by_hand, found
from housebook.present.disputes.replay_reply import story_json
from housebook.present.disputes.search_query import OUTCOMES, read_query
from housebook.present.disputes.steps import steps
from housebook.present.disputes.story import story
from housebook.present.disputes.typed_times import times_line
from housebook.present.office.complaints import CATEGORY_LABELS, standing
from housebook.server import access, jobs
from housebook.server.access import READERS, allow
from housebook.server.console import page_jobs
from housebook.server.console.changes import propose_adjustment
from housebook.server.console.forms import Form
from housebook.server.console.pages import page, see
from housebook.server.context import call_of, current_user
from housebook.server.operations import complaints, corrections
from housebook.server.operations.disputes import export_round, write_statement
from housebook.server.operations.scope import Scope
from housebook.server.replies import download
from housebook.server.service import Service

router = access.router()

PAGE_SEATS = 50

_COMPLAINING = {
    "labels": CATEGORY_LABELS,
    "standing": standing,
    "days": DUE_DAYS,
    "reference_notice": REFERENCE_NOTICE,
}
_FACTS = (
    "player",
    "table",
    "number",
    "from",
    "from_time",
    "to",
    "to_time",
    "weekday",
    "hand",
    "outcome",
    "order",
)


def _query(service: Service, form: Form) -> search.Query:
    return read_query(
        service.calendar,
        player=form.text("player") or None,  # a reference may really end in a space
        table=form.given("table"),
        number=form.given("number"),
        start=f"{form.text('from')} {form.text('from_time')}".strip() or None,
        end=f"{form.text('to')} {form.text('to_time')}".strip() or None,
        weekday=form.given("weekday"),
        hand=form.given("hand"),
        outcome=form.given("outcome"),
    )


@router.get("/rounds")
@allow(*READERS)
async def search_page(request: Request) -> Response:
    (service, _), form = current_user(request), await Form.of(request)
    if round := form.given("round"):
        if service.floor.state.hand_tables and not re.fullmatch(".+-[0-9]+", read_round_id(round)):
            return see(f"/rounds?{urlencode({'number': round})}")
        everywhere = "?chain=true" * bool(service.floor.state.earlier_logs)
        return see(f"/rounds/{quote(read_round_id(round), safe='')}{everywhere}")
    logs = Logs.of(service.path, whole=True)
    results, understood, similar, newest_first = None, None, [], form.text("order") != "oldest"
    with form:
        query, after = _query(service, form), form.given("after")
        if form.text("format") == "csv":
            sheet = await service.job(page_jobs.rounds_csv, logs, query, newest_first)
            return download(sheet, "rounds.csv", "text/csv")
        understood = times_line(service.calendar, query.period, query.window)
        results = await service.short_job(jobs.find_rounds, logs, query, PAGE_SEATS, after, newest_first)
        if (player := query.player) and not results["items"]:
            similar = await service.short_job(page_jobs.similar_players, logs, player)
    facts = {name: form.text(name) for name in _FACTS if form.text(name)}
    return page(
        request,
        "rounds.html",
        form,
        results=results,
        understood=understood,
        weekdays=WEEKDAYS,
        similar=similar,
        facts=facts,
        link=lambda **changed: f"/rounds?{urlencode(facts | changed)}",
        notes=found.notes,
        short_origin=found.short_origin,
        tables=await service.history(lambda history: sorted(history.tables)),
        hands=CATEGORIES[::-1],
        outcomes=OUTCOMES,
    )


@router.get("/rounds/{round}")
@allow(*READERS)
async def round_page(
    request: Request, round: str, step: int = 0, origin: str | None = None, chain: bool = False
) -> Response:
    return await _round_page(request, round, step=step, origin=origin, everywhere=chain)


async def _round_page(
    request: Request,
    round: str,
    sent: Form | None = None,
    step: int = 0,
    origin: str | None = None,
    everywhere: bool = False,
) -> Response:
    """With no origin it is the current log's round if there is one, and the page names any namesake."""
    service, _ = current_user(request)

    def look(chain: Chain) -> dict[str, Any]:
        if chain.chosen or chain.alone:
            return _shown(chain, *across_logs.one_replay(chain, round), step)
        if not everywhere and across_logs.may_hold(chain.newest, round):
            others = []
            with suppress(Refusal):  # an old log's damage must not hide a round of this one
                others = across_logs.replays(chain, round)[:-1]
            chain.chosen = chain.newest
            return _shown(chain, *across_logs.one_replay(chain, round), step) | {"namesakes": _listed(others)}
        fits = across_logs.replays(chain, round)
        return _shown(chain, *fits[0], step) if len(fits) == 1 else {"choices": _listed(fits)}

    logs = Logs.of(service.path, whole=True, origin=origin)
    shown = await service.in_reader(read_chain, logs, look, service.now)
    if "choices" in shown:
        return page(request, "round_choices.html", sent, round=round, **shown)
    return page(request, "round.html", sent, table=table_of(round), complaining=_COMPLAINING, **shown)


def _listed(fits: list[tuple[Link, Replay]]) -> list[dict[str, Any]]:
    return [{"log": link.span, "started": it.started, "gaps": it.gaps} for link, it in fits]


def _shown(chain: Chain, link: Link, replayed: Replay, step: int) -> dict[str, Any]:
    told, rules, created = steps(replayed), replayed.rules, link.log.created
    label, is_current = partial(narrator_of(rules).label, ENGLISH, rules), link is chain.newest
    pages = replayed.adjustments
    if not is_current:  # only those of the current log have a page
        pages = []
        with suppress(Refusal):
            pages = across_logs.adjustments_in(chain.newest, link.origin, replayed.started.round, SEATS)
    return {
        "rules": rules,
        "label": label,
        "labels": {label(name) for step in told for stakes in step.stakes for name in stakes},
        "gaming_day": chain.calendar.gaming_day(replayed.started.time),
        "round": story_json(replayed, created),
        "sections": story(replayed, created),
        "steps": told,
        "by_hand": list(by_hand.setting(replayed.started, chain.calendar)),
        "NOT_PROVED": by_hand.NOT_PROVED,
        "deal": replayed.result.deal if replayed.result and is_current else (),
        "place": step if 1 <= step <= len(told) else len(told),
        "is_current": is_current,
        "log": None if chain.alone else link.span,
        "with_a_page": {(it.proposal.change, it.proposal.time) for it in pages},
        "namesakes": [],
    }


@router.get("/cards.css")
@allow(*READERS)
async def card_styles() -> Response:
    """The statement's own, so that a card looks the same on screen and on paper."""
    return Response(
        files("housebook.present").joinpath("templates/cards.css").read_bytes(), media_type="text/css"
    )


@router.get("/rounds/{round}/seats/{seat}/statement")
@allow(*READERS)
async def statement_page(
    request: Request, round: str, seat: int, lang: Language = "en", origin: str | None = None
) -> Response:
    made = await write_statement(call_of(request), Scope(origin=origin), round, seat, lang)
    return download(made.content, f"{round}-seat-{seat}-{lang}.html", "text/html", inline=True)


@router.get("/rounds/{round}/dispute-file")
@allow(*READERS)
async def save_dispute_file(request: Request, round: str, origin: str | None = None) -> Response:
    made = await export_round(call_of(request), Scope(origin=origin), round)
    return download(made.content, f"{round}.json", "application/json")


@router.post("/rounds/{round}/void")
@allow(*corrections.void_round.roles)
async def void(request: Request, round: str) -> Response:
    form = await Form.of(request)
    with form:
        reason, note = form.text("reason"), form.given("player_note")
        await corrections.void_round(call_of(request), round, reason, note, form.request_id)
        return see(f"/rounds/{round}", "voided")
    return await _round_page(request, round, form)


@router.post("/rounds/{round}/adjustments")
@allow(*corrections.propose_adjustment.roles)
async def adjust(request: Request, round: str) -> Response:
    form = await Form.of(request)
    with form:
        return await propose_adjustment(request, round, form)
    return await _round_page(request, round, form, origin=form.given("origin"))


@router.post("/rounds/{round}/complaints")
@allow(*complaints.open_complaint.roles)
async def complain(request: Request, round: str) -> Response:
    form = await Form.of(request)
    with form:
        given = form.text("category"), form.given("due"), form.given("reference"), form.given("origin")
        made = await complaints.open_complaint(call_of(request), round, form.seat(), *given, form.request_id)
        return see(f"/complaints/{made['id']}", "complained")
    return await _round_page(request, round, form, origin=form.given("origin"))


@router.post("/rounds/{round}/corrections")
@allow(*corrections.propose_correction.roles)
async def correct(request: Request, round: str) -> Response:
    form = await Form.of(request)
    with form:
        seats = (
            CorrectedSeat(at, form.given(f"cards_{at}"), form.given(f"drawn_{at}")) for at in range(1, 8)
        )
        cards = CorrectedCards(
            tuple(it for it in seats if it.cards or it.drawn), form.given("dealer"), form.given("board")
        )
        made = await corrections.propose_correction(
            call_of(request), round, cards, form.text("reason"), form.request_id
        )
        return see(f"/changes/{made['id']}", "proposed")
    return await _round_page(request, round, form)
