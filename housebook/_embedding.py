"""The public functions. They answer with the same plain values as `--json` and the HTTP API."""

import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Self
from urllib.parse import urlencode

from msgspec import Meta
from msgspec.structs import asdict

from housebook.audit.disputes.replay import replay as replay_round
from housebook.audit.log.anchors import checkpoint_from, key_from
from housebook.audit.log.entries import TESTER
from housebook.audit.log.reader import read
from housebook.audit.verification.verify import verify as verify_log
from housebook.engine.errors import Refusal
from housebook.engine.notation import Language
from housebook.engine.round import Move
from housebook.floor.floor import Floor
from housebook.floor.inputs import TypedStake, checked
from housebook.floor.recorded_rounds import PaidSeat, RecordedRound
from housebook.floor.sequels import record_paid
from housebook.present.disputes.replay_reply import story_json
from housebook.present.disputes.search_query import read_query
from housebook.present.games.views import view_json
from housebook.present.replies import as_plain
from housebook.server.errors import OutcomeUnknown
from housebook.server.operations import disputes, players
from housebook.server.operations.base import Call
from housebook.server.operations.local import LocalHost, finish
from housebook.server.operations.scope import Scope

if TYPE_CHECKING:
    from housebook.server.client import Client

__all__ = ["Dealer", "Refusal", "connect", "open_log", "replay", "verify"]

FilePath = str | PathLike[str]

_ATTEMPT_SECONDS = 10


class _Search(NamedTuple):
    player: str
    table: str | None
    since: str | None
    limit: Annotated[int, Meta(ge=1, le=1000)]
    after: str | None


class _Statement(NamedTuple):
    round: str
    seat: int
    lang: Language
    origin: str | None


def open_log(path: FilePath, *, token: str | None = None, key_file: FilePath | None = None) -> "Dealer":
    """Become a log's one writer. A live log needs a dealer's `token`, and a test log needs none."""
    floor = Floor(Path(path), None if key_file is None else Path(key_file))
    try:
        if token is None and not floor.state.is_test:
            raise Refusal("sign_in_needed", "This is a live log. Give a dealer's token.")
        if token is not None:
            floor.staff.token_user(checked(token, str))
        return Dealer(floor, token)
    except BaseException:
        floor.close()
        raise


def connect(url: str, *, token: str, retry_seconds: float = 20) -> "Dealer":
    """Deal through a running service. A request that gets no answer is sent again for `retry_seconds`."""
    from housebook.server.client import Client

    client = Client(*checked((url, retry_seconds), tuple[str, float]))
    try:
        if client.is_exposed:
            warnings.warn(f"The token is sent to {client.url} unencrypted. Use https.", stacklevel=2)
        client.use_token(checked(token, str))
        client.json("/api/v1/me", seconds=_ATTEMPT_SECONDS)  # a wrong address or token shows now
    except BaseException:
        client.close()
        raise
    return _ConnectedDealer(client)


class Dealer:
    """From `open_log` or `connect`. Threads may share it, and each write is on disk when it returns."""

    def __init__(self, _floor: Floor, _token: str | None, /) -> None:
        self._floor, self._tables, self._token = _floor, _floor.tables, _token

    @property
    def _user(self) -> str:
        """Asked for each call, since a token can expire while the log is open."""
        return TESTER if self._token is None else self._floor.staff.token_user(self._token)

    def next_round(self, table: str) -> dict[str, Any]:
        """The `round`, `commitment` and `rules_hash` of the next round, and its `min_ante` and `max_ante`."""
        upcoming = self._tables.next_round(self._user, checked(table, str))
        return asdict(upcoming)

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
        table, request_id, client_seed = checked((table, request_id, client_seed), tuple[str, str, str])
        view = self._tables.start(
            self._user,
            table,
            checked(seats, tuple[TypedStake, ...]),
            client_seed=client_seed,
            commitment=commitment,
            rules_hash=rules_hash,
            request_id=request_id,
        )
        return dict(view_json(view))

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
        round, request_id, street = checked((round, request_id, street), tuple[str, str, int | None])
        move = _move(seat, action, places, show, multiple)
        return dict(
            view_json(self._tables.decide(self._user, round, move, street=street, request_id=request_id))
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
        table, request_id = checked((table, request_id), tuple[str, str])
        given = {"seats": seats, "dealer": dealer, "board": board, "dealt_at": dealt_at, "number": number}
        given |= {"croupier": croupier, "irregular": irregular, "misdeal": misdeal, "reason": reason}
        view = self._floor.recording.record(
            self._user, table, checked(given, RecordedRound), request_id=request_id
        )
        return dict(view_json(view))

    def record_paid(
        self, round: str, seats: Sequence[Mapping[str, Any]], *, request_id: str
    ) -> dict[str, Any]:
        """Say what seats of a recorded round really got, each like `{"seat": 1, "paid": "40.00"}`."""
        round, request_id, paid = checked((round, request_id, seats), tuple[str, str, list[PaidSeat]])
        return dict(
            view_json(record_paid(self._floor.journal, self._user, round, paid, request_id=request_id))
        )

    def view(self, round: str, seat: int | None = None) -> dict[str, Any]:
        """A round as one seat sees it, or without `seat`, as the table does."""
        return dict(view_json(self._tables.view(self._user, *checked((round, seat), tuple[str, int | None]))))

    def open_round(self, table: str) -> str | None:
        """The round that is open at a table, such as one that a crash interrupted."""
        return self._tables.open_round(self._user, checked(table, str))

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
        player, table, since, limit, after = checked((player, table, since, limit, after), _Search)
        query = read_query(self._floor.calendar, player=player, table=table, start=since)
        return as_plain(finish(players.player_rounds(self._call(), None, query, limit, after, True)))

    def statement(self, round: str, seat: int, *, lang: str = "en", origin: str | None = None) -> str:
        """A page of HTML for that seat's player. Give the `origin` that `player_rounds` has for the round."""
        round, seat, language, origin = checked((round, seat, lang, origin), _Statement)
        made = finish(disputes.write_statement(self._call(), Scope(True, origin), round, seat, language))
        return made.content.decode()

    def dispute_file(self, round: str, *, origin: str | None = None) -> bytes:
        """Evidence of a round that has ended. It shows every seat's `player`, stakes and cards."""
        round, origin = checked((round, origin), tuple[str, str | None])
        return finish(disputes.export_round(self._call(), Scope(True, origin), round)).content

    def _call(self) -> Call:
        host = LocalHost([self._floor.journal.path], None, lambda *_: self._user, self._floor)
        return Call(host, self._user)

    def tick(self) -> None:
        """Log the timeouts, scheduled changes and end of shift that are due, at every table."""
        self._floor.tick()

    def close(self) -> None:
        """End the shift and let go of the log. Open rounds go on under the next writer."""
        self._floor.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _move(seat: int, action: str, places: Iterable[int], show: bool, multiple: int | None) -> Move:
    given = {"seat": seat, "action": action, "places": list(places), "show": show}
    return checked(given if multiple is None else given | {"multiple": multiple}, Move)


class _ConnectedDealer(Dealer):
    """Each method is one route. Values are checked here first, so that a float never passes for money."""

    def __init__(self, client: "Client", /) -> None:
        self._client = client

    def _get(self, path: str) -> dict[str, Any]:
        return self._client.json(f"/api/v1{path}", seconds=_ATTEMPT_SECONDS)

    def _post(self, path: str, request_id: str, **body: object) -> dict[str, Any]:
        sent = checked({**body, "request_id": checked(request_id, str)}, dict[str, Any])
        try:
            return self._client.json(f"/api/v1{path}", sent, "write", seconds=_ATTEMPT_SECONDS)
        except OutcomeUnknown as unknown:
            repeat = f"It may have been done. Send the same request again, with the id {request_id!r}."
            raise Refusal(unknown.code, f"{unknown.message} {repeat}") from None

    def next_round(self, table: str) -> dict[str, Any]:
        return self._get(f"/tables/{_segment(table)}/next")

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
        return self._post(
            f"/tables/{_segment(table)}/rounds",
            request_id,
            seats=checked(seats, tuple[TypedStake, ...]),
            client_seed=checked(client_seed, str),
            commitment=commitment,
            rules_hash=rules_hash,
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
        move = _move(seat, action, places, show, multiple)
        return self._post(
            f"/rounds/{_segment(round)}/decisions",
            request_id,
            seat=move.seat,
            action=move.action,
            places=move.places,
            show=move.show,
            multiple=move.multiple or None,
            street=checked((street,), tuple[int | None])[0],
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
        given = {"seats": seats, "dealer": dealer, "board": board, "dealt_at": dealt_at, "number": number}
        given |= {"croupier": croupier, "irregular": irregular, "misdeal": misdeal, "reason": reason}
        body = as_plain(checked(given, RecordedRound))
        return self._post(f"/tables/{_segment(table)}/recorded-rounds", request_id, **body)

    def record_paid(
        self, round: str, seats: Sequence[Mapping[str, Any]], *, request_id: str
    ) -> dict[str, Any]:
        return self._post(f"/rounds/{_segment(round)}/paid", request_id, seats=checked(seats, list[PaidSeat]))

    def view(self, round: str, seat: int | None = None) -> dict[str, Any]:
        whose = "view" if seat is None else f"seats/{checked(seat, int)}"
        return self._get(f"/rounds/{_segment(round)}/{whose}")

    def open_round(self, table: str) -> str | None:
        view = self._get(f"/tables/{_segment(table)}/open-round")["view"]
        return str(view["round"]) if view else None

    def player_rounds(
        self,
        player: str,
        *,
        table: str | None = None,
        since: str | None = None,
        limit: int = 20,
        after: str | None = None,
    ) -> dict[str, Any]:
        given = checked((player, table, since, limit, after), _Search)
        facts = dict(zip(("player", "table", "from", "limit", "after"), given, strict=True))
        return self._get(f"/rounds{_query(**facts, order='newest')}")

    def statement(self, round: str, seat: int, *, lang: str = "en", origin: str | None = None) -> str:
        round, seat, lang, origin = checked((round, seat, lang, origin), _Statement)
        path = f"/rounds/{_segment(round)}/seats/{seat}/statement"
        return self._file(path + _query(lang=lang, origin=origin)).decode()

    def dispute_file(self, round: str, *, origin: str | None = None) -> bytes:
        round, origin = checked((round, origin), tuple[str, str | None])
        return self._file(f"/rounds/{_segment(round)}/dispute-file{_query(origin=origin)}")

    def _file(self, path: str) -> bytes:
        return self._client.send(f"/api/v1{path}", None, b"".join, seconds=_ATTEMPT_SECONDS)

    def tick(self) -> None:
        """The service keeps time for itself."""

    def close(self) -> None:
        self._client.close()


def _query(**values: object) -> str:
    given = {name: value for name, value in values.items() if value is not None}
    return f"?{urlencode(given)}" if given else ""


def _segment(name: str) -> str:
    """Escaping would not do: a server decodes a path before it chooses the route."""
    if not re.fullmatch(r"[\w-]{1,100}", checked(name, str), re.ASCII):
        raise Refusal("bad_value", f"{name[:40]!r} is not the name of a table or a round.")
    return name


def replay(path: FilePath, round: str) -> dict[str, Any]:
    """One round worked out again, with the keys of `housebook replay --json`."""
    return read(
        Path(path), lambda log: as_plain(story_json(replay_round(log, checked(round, str)), log.created))
    )


def verify(path: FilePath, *, key: str | None = None, checkpoints: Iterable[str] = ()) -> dict[str, Any]:
    """A whole log checked, with the keys of `housebook verify --json`. Anchors are given as their text."""
    notes = [
        checkpoint_from(note) for note in ([checkpoints] if isinstance(checkpoints, str) else checkpoints)
    ]
    return as_plain(verify_log(Path(path), None if key is None else key_from(key), notes))
