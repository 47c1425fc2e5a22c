"""The public `Dealer`. It answers with the same plain values as the HTTP API."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Self

from msgspec import Meta, Struct

from housebook._arguments import argument, optional_text
from housebook.engine.notation import Language
from housebook.engine.round import Move
from housebook.floor.inputs import TypedStake
from housebook.floor.recorded_rounds import PaidSeat, RecordedRound

if TYPE_CHECKING:
    from housebook._held_log import HeldLog
    from housebook._service_connection import ServiceConnection


class _Search(Struct):
    player: str
    table: str | None
    since: str | None
    limit: Annotated[int, Meta(ge=1, le=1000)]
    after: str | None


class _Statement(Struct):
    round: str
    seat: int
    lang: Language
    origin: str | None


class Dealer:
    """From `open_log` or `connect`. Threads may share it, and each write is on disk when it returns."""

    def __init__(self, _backend: "HeldLog | ServiceConnection", /) -> None:
        self._backend = _backend

    def next_round(self, table: str) -> dict[str, Any]:
        """The `round`, `commitment` and `rules_hash` of the next round, and its `min_ante` and `max_ante`."""
        return self._backend.next_round(argument("table", table, str))

    def start_round(
        self,
        table: str,
        seats: Sequence[Mapping[str, Any]],
        *,
        request_id: str,
        client_seed: str = "",
        commitment: str | None = None,
        rules_hash: str | None = None,
    ) -> dict[str, Any]:
        """Deal to seats such as `{"player": "p1", "ante": "10.00"}`, and return the table's view."""
        return self._backend.start_round(
            argument("table", table, str),
            argument("seats", seats, tuple[TypedStake, ...]),
            argument("client_seed", client_seed, str),
            optional_text("commitment", commitment),
            optional_text("rules_hash", rules_hash),
            argument("request_id", request_id, str),
        )

    def decide(
        self,
        round: str,
        seat: int,
        action: str,
        *,
        request_id: str,
        places: Iterable[int] = (),
        show: bool = False,
        multiple: int | None = None,
        street: int | None = None,
    ) -> dict[str, Any]:
        """Log one of the view's `options`, and return that seat's view. The last decision settles.

        A `raise` needs one of the view's `multiples`. With the view's `street`, a decision that a timeout
        has overtaken is refused, and not taken for the seat's next one.
        """
        listed: object = list(places) if isinstance(places, Iterable) else places
        move = {"seat": seat, "action": action, "places": listed, "show": show}
        return self._backend.decide(
            argument("round", round, str),
            argument("", move if multiple is None else move | {"multiple": multiple}, Move),
            None if street is None else argument("street", street, int),
            argument("request_id", request_id, str),
        )

    def record_round(
        self,
        table: str,
        seats: Sequence[Mapping[str, Any]],
        *,
        request_id: str,
        dealer: str | None = None,
        board: str | None = None,
        dealt_at: str | None = None,
        number: str | int | None = None,
        croupier: str | None = None,
        irregular: str | None = None,
        misdeal: str | None = None,
        reason: str | None = None,
    ) -> dict[str, Any]:
        """Record a round that was dealt by hand, and return its view, with what each wager is due.

        A seat is like `{"player": "p1", "ante": "10.00", "cards": "Js Jh 4d 4c 9s", "decisions": ["bet"]}`.
        """
        given = {"seats": seats, "dealer": dealer, "board": board, "dealt_at": dealt_at, "number": number}
        given |= {"croupier": croupier, "irregular": irregular, "misdeal": misdeal, "reason": reason}
        return self._backend.record_round(
            argument("table", table, str),
            argument("", given, RecordedRound),
            argument("request_id", request_id, str),
        )

    def record_paid(
        self, round: str, seats: Sequence[Mapping[str, Any]], *, request_id: str
    ) -> dict[str, Any]:
        """Say what seats of a recorded round really got, each like `{"seat": 1, "paid": "40.00"}`."""
        return self._backend.record_paid(
            argument("round", round, str),
            argument("seats", seats, list[PaidSeat]),
            argument("request_id", request_id, str),
        )

    def view(self, round: str, seat: int | None = None) -> dict[str, Any]:
        """A round as one seat sees it, or without `seat`, as the table does."""
        whose = None if seat is None else argument("seat", seat, int)
        return self._backend.view(argument("round", round, str), whose)

    def open_round(self, table: str) -> str | None:
        """The round that is open at a table, such as one that a crash interrupted."""
        return self._backend.open_round(argument("table", table, str))

    def player_rounds(
        self,
        player: str,
        *,
        table: str | None = None,
        since: str | None = None,
        limit: int = 20,
        after: str | None = None,
    ) -> dict[str, Any]:
        """A player's rounds at this dealer's tables, the newest first, by default from the last 90 days.

        They are the reply's `items`. Give its `next` as `after` for the following page.
        """
        given = {"player": player, "table": table, "since": since, "limit": limit, "after": after}
        it = argument("", given, _Search)
        return self._backend.player_rounds(it.player, it.table, it.since, it.limit, it.after)

    def statement(self, round: str, seat: int, *, lang: str = "en", origin: str | None = None) -> str:
        """A page of HTML for that seat's player. Give the `origin` that `player_rounds` has for the round."""
        it = argument("", {"round": round, "seat": seat, "lang": lang, "origin": origin}, _Statement)
        return self._backend.statement(it.round, it.seat, it.lang, it.origin).decode()

    def dispute_file(self, round: str, *, origin: str | None = None) -> bytes:
        """Evidence of a round that has ended. It shows every seat's `player`, stakes and cards."""
        return self._backend.dispute_file(argument("round", round, str), optional_text("origin", origin))

    def tick(self) -> None:
        """Log the timeouts, scheduled changes and end of shift that are due, at every table."""
        self._backend.tick()

    def close(self) -> None:
        """End the shift and let go of the log, or close the connections. Open rounds stay open."""
        self._backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
