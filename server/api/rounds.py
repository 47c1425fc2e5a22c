"""Rounds as the office sees them: search, replay, disputes and corrections."""

from typing import Annotated, Literal

from fastapi import Query, Request, Response
from pydantic import Field

from housebook.audit.log.entries import MAX_REASON_CHARACTERS
from housebook.engine.notation import Language
from housebook.floor.inputs import PLAYER_NOTE_NOTICE
from housebook.present.disputes.found import MatchesReply
from housebook.present.disputes.replay_reply import ReplayReply
from housebook.present.disputes.search_query import OUTCOMES, read_query
from housebook.present.games.views import ViewReply
from housebook.present.office.proposal import ChangeWithWarningsReply
from housebook.server import access, jobs
from housebook.server.access import API, READERS, allow
from housebook.server.api.description import file_reply
from housebook.server.api.requests import Amount, Filters, InChain, Paging, Period, Reasoned, RoundId, Seat
from housebook.server.context import call_of, context_of, current_user
from housebook.server.operations import corrections, disputes, players
from housebook.server.replies import download

router = access.router(API, "Rounds")


class Search(InChain, Period, Paging):
    """`from` and `to` may be times alone, such as 18:00 and 02:00: on `day`, or with none, on every day."""

    weekday: str | None = Field(default=None, description="Every such gaming day, such as `tuesday`.")
    player: str | None = Field(default=None, description="The reference, exactly as it was logged.")
    table: str | None = None
    number: str | None = Field(default=None, description="A table's own, for a round that it dealt by hand.")
    hand: str | None = Field(default=None, description="The category after any exchange, such as `flush`.")
    outcome: str | None = Field(default=None, description=f"One of {', '.join(OUTCOMES)}.")
    order: Literal["oldest", "newest"] = "oldest"


class StatementQuery(InChain, Filters):
    lang: Language = "en"


class Correction(Reasoned):
    player_note: str | None = Field(
        default=None, max_length=MAX_REASON_CHARACTERS, description=PLAYER_NOTE_NOTICE
    )


class Adjustment(Correction):
    seat: int = Field(ge=1, le=7)
    amount: Amount = Field(
        description="What the player is due, as a decimal string. Below zero, what they owe."
    )
    origin: str | None = Field(default=None, description="The earlier log that holds the round.")
    currency: str | None = Field(
        default=None, description="With `origin`, where this log cannot tell the currency."
    )


@router.get("/rounds")
@allow(*READERS, "dealer")
async def find_rounds(request: Request, search: Annotated[Search, Query()]) -> MatchesReply:
    """The seats that fit every fact given. They are as recorded: a replay says whether that is right.

    A dealer must give `player`. It gets that player's recent rounds at its own tables, from every log,
    without the staff's reasons.
    """
    service, _ = current_user(request)
    query = read_query(
        service.calendar, **search.model_dump(exclude={"limit", "after", "order", "chain", "origin"})
    )
    logs, newest_first = search.scope.logs(call_of(request)), search.order == "newest"
    if context_of(request).role == "dealer":
        paging = search.limit, search.after, newest_first
        return await players.player_rounds(call_of(request), search.origin, query, *paging)
    return await service.short_job(jobs.find_rounds, logs, query, search.limit, search.after, newest_first)


@router.get("/rounds/{round}")
@allow(*READERS)
async def replay_round(request: Request, round: RoundId, query: Annotated[InChain, Query()]) -> ReplayReply:
    """The round worked out again from its seed, rules and decisions, with every seat's cards.

    With `chain`, an id that fits several logs is refused as `ambiguous_round`, which names each.
    """
    return await disputes.replay_round(call_of(request), query.scope, round)


@router.get(
    "/rounds/{round}/seats/{seat}/statement",
    response_class=Response,
    responses=file_reply("A page to print.", "text/html"),
)
@allow(*disputes.write_statement.roles)
async def player_statement(
    request: Request, round: RoundId, seat: Seat, query: Annotated[StatementQuery, Query()]
) -> Response:
    """A statement for one player, of a round that has ended. It shows nothing of another player."""
    made = await disputes.write_statement(call_of(request), query.scope, round, seat, query.lang)
    return download(made.content, f"{round}-seat-{seat}.html", "text/html", inline=True)


@router.get(
    "/rounds/{round}/dispute-file",
    response_class=Response,
    responses=file_reply("A file for `housebook dispute check`.", "application/json"),
)
@allow(*disputes.export_round.roles)
async def dispute_file(request: Request, round: RoundId, query: Annotated[InChain, Query()]) -> Response:
    """A round that has ended, as evidence that can be checked without the log. It shows every seat."""
    made = await disputes.export_round(call_of(request), query.scope, round)
    return download(made.content, f"{round}.json", "application/json")


@router.post("/rounds/{round}/void")
@allow(*corrections.void_round.roles)
async def void_round(request: Request, round: RoundId, body: Correction) -> ViewReply:
    """End an open round that cannot finish, and return its stakes."""
    return await corrections.void_round(
        call_of(request), round, body.reason, body.player_note, body.request_id
    )


@router.post("/rounds/{round}/adjustments")
@allow(*corrections.propose_adjustment.roles)
async def propose_adjustment(request: Request, round: RoundId, body: Adjustment) -> ChangeWithWarningsReply:
    """Propose to correct what a seat was paid. It counts once another manager approves it as a change."""
    return await corrections.propose_adjustment(call_of(request), round, **body.model_dump())
