"""Finding a round, replaying it, and what settles a dispute over it."""

from functools import partial
from importlib.resources import files
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import Request, Response

from housebook.audit.disputes import dispute_file, search
from housebook.audit.disputes.replay import replay
from housebook.audit.disputes.time_window import WEEKDAYS
from housebook.audit.log.entries import read_round_id, table_of
from housebook.audit.log.reader import Log
from housebook.engine.notation import Language
from housebook.engine.ranking import CATEGORIES
from housebook.games.table import narrator_of
from housebook.language.words import ENGLISH, Words
from housebook.present.disputes import found
from housebook.present.disputes.statement import statement
from housebook.present.disputes.steps import steps
from housebook.present.disputes.story import story, story_json
from housebook.present.disputes.typed_times import times_line
from housebook.server import access, jobs
from housebook.server.access import READERS, allow
from housebook.server.console import work
from housebook.server.console.changes import propose_adjustment
from housebook.server.console.forms import Form
from housebook.server.console.pages import page, see
from housebook.server.context import call_of, current_user
from housebook.server.operations import corrections
from housebook.server.replies import download
from housebook.server.service import Service

router = access.router()

PAGE_SEATS = 50

_FACTS = ("player", "table", "from", "from_time", "to", "to_time", "weekday", "hand", "outcome", "order")


def _query(service: Service, form: Form) -> search.Query:
    return found.read_query(
        service.calendar,
        player=form.text("player") or None,  # a reference may really end in a space
        table=form.given("table"),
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
        return see(f"/rounds/{quote(read_round_id(round), safe='')}")
    results, understood, similar, newest_first = None, None, [], form.text("order") != "oldest"
    with form:
        query, after = _query(service, form), form.given("after")
        if form.text("format") == "csv":
            sheet = await service.job(work.rounds_csv, service.path, query, newest_first)
            return download(sheet, "rounds.csv", "text/csv")
        understood = times_line(service.calendar, query.period, query.window)
        results = await service.short_job(
            jobs.find_rounds, service.path, query, PAGE_SEATS, after, newest_first
        )
        if (player := query.player) and not results["items"]:
            similar = await service.short_job(work.similar_players, service.path, player)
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
        tables=await service.history(lambda history: sorted(history.tables)),
        hands=CATEGORIES[::-1],
        outcomes=found.OUTCOMES,
    )


@router.get("/rounds/{round}")
@allow(*READERS)
async def round_page(request: Request, round: str, step: int = 0) -> Response:
    return await _round_page(request, round, step=step)


async def _round_page(request: Request, round: str, sent: Form | None = None, step: int = 0) -> Response:
    service, _ = current_user(request)

    def look(log: Log) -> dict[str, Any]:
        replayed = replay(log, round)
        told, rules = steps(replayed), replayed.rules
        label = partial(narrator_of(rules).label, ENGLISH, rules)
        return {
            "rules": rules,
            "label": label,
            "labels": {label(name) for step in told for stakes in step.stakes for name in stakes},
            "gaming_day": log.calendar.gaming_day(replayed.started.time),
            "round": story_json(replayed, log.created),
            "sections": story(replayed, log.created),
            "steps": told,
            "place": step if 1 <= step <= len(told) else len(told),
        }

    return page(request, "round.html", sent, table=table_of(round), **await service.read(look))


@router.get("/cards.css")
@allow(*READERS)
async def card_styles() -> Response:
    """The statement's own, so that a card looks the same on screen and on paper."""
    return Response(
        files("housebook.present").joinpath("templates/cards.css").read_bytes(), media_type="text/css"
    )


@router.get("/rounds/{round}/seats/{seat}/statement")
@allow(*READERS)
async def statement_page(request: Request, round: str, seat: int, lang: Language = "en") -> Response:
    service, _ = current_user(request)
    text = await service.read(lambda log: statement(log.created, replay(log, round), seat, Words(lang)))
    return download(text, f"{round}-seat-{seat}-{lang}.html", "text/html", inline=True)


@router.get("/rounds/{round}/dispute-file")
@allow(*READERS)
async def save_dispute_file(request: Request, round: str) -> Response:
    service, _ = current_user(request)
    content = await service.read(lambda log: dispute_file.export(log, replay(log, round)))
    return download(content, f"{round}.json", "application/json")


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
    return await _round_page(request, round, form)
