"""`connect`: dealing through a running service, with one route for each call."""

import re
import warnings
from typing import Any
from urllib.parse import urlencode

from housebook._arguments import argument
from housebook._dealer import Dealer
from housebook.engine.errors import Refusal
from housebook.engine.notation import Language
from housebook.engine.round import Move
from housebook.floor.inputs import TypedStake
from housebook.floor.recorded_rounds import PaidSeat, RecordedRound
from housebook.present.replies import as_plain
from housebook.server.client import Client
from housebook.server.errors import OutcomeUnknown

_ATTEMPT_SECONDS = 10


def connect(url: str, *, token: str, retry_seconds: float = 20) -> Dealer:
    """Deal through a running service. A request that gets no answer is sent again for `retry_seconds`."""
    client = Client(argument("url", url, str), argument("retry_seconds", retry_seconds, float))
    try:
        if client.is_exposed:
            warnings.warn(f"The token is sent to {client.url} unencrypted. Use https.", stacklevel=2)
        client.use_token(argument("token", token, str))
        connection = ServiceConnection(client)
        connection.sign_in()
    except BaseException:
        client.close()
        raise
    return Dealer(connection)


class ServiceConnection:
    def __init__(self, client: Client) -> None:
        self._client = client

    def _get(self, path: str) -> dict[str, Any]:
        return self._client.json(f"/api/v1{path}", seconds=_ATTEMPT_SECONDS)

    def _file(self, path: str) -> bytes:
        return self._client.send(f"/api/v1{path}", None, b"".join, seconds=_ATTEMPT_SECONDS)

    def _post(self, path: str, request_id: str, **body: object) -> dict[str, Any]:
        sent = argument("", {**body, "request_id": request_id}, dict[str, Any])
        try:
            return self._client.json(f"/api/v1{path}", sent, "write", seconds=_ATTEMPT_SECONDS)
        except OutcomeUnknown as unknown:
            repeat = f"It may have been done. Send the same request again, with the id {request_id!r}."
            raise Refusal(unknown.code, f"{unknown.message} {repeat}") from None

    def sign_in(self) -> None:
        """So that a wrong address or token shows at once."""
        try:
            self._get("/me")
        except Refusal as refusal:
            if refusal.code != "wrong_role":
                raise
            only = "That is a wallet's token, which only reads /api/v1/movements. Give a dealer's."
            raise Refusal(refusal.code, only) from None

    def next_round(self, table: str) -> dict[str, Any]:
        return self._get(f"/tables/{_segment(table)}/next")

    def start_round(
        self,
        table: str,
        seats: tuple[TypedStake, ...],
        client_seed: str,
        commitment: str | None,
        rules_hash: str | None,
        request_id: str,
    ) -> dict[str, Any]:
        return self._post(
            f"/tables/{_segment(table)}/rounds",
            request_id,
            seats=seats,
            client_seed=client_seed,
            commitment=commitment,
            rules_hash=rules_hash,
        )

    def decide(self, round: str, move: Move, street: int | None, request_id: str) -> dict[str, Any]:
        return self._post(
            f"/rounds/{_segment(round)}/decisions",
            request_id,
            seat=move.seat,
            action=move.action,
            places=move.places,
            show=move.show,
            multiple=move.multiple or None,
            street=street,
        )

    def record_round(self, table: str, given: RecordedRound, request_id: str) -> dict[str, Any]:
        return self._post(f"/tables/{_segment(table)}/recorded-rounds", request_id, **as_plain(given))

    def record_paid(self, round: str, seats: list[PaidSeat], request_id: str) -> dict[str, Any]:
        return self._post(f"/rounds/{_segment(round)}/paid", request_id, seats=seats)

    def view(self, round: str, seat: int | None) -> dict[str, Any]:
        whose = "view" if seat is None else f"seats/{seat}"
        return self._get(f"/rounds/{_segment(round)}/{whose}")

    def open_round(self, table: str) -> str | None:
        view = self._get(f"/tables/{_segment(table)}/open-round")["view"]
        return str(view["round"]) if view else None

    def player_rounds(
        self, player: str, table: str | None, since: str | None, limit: int, after: str | None
    ) -> dict[str, Any]:
        facts = {"player": player, "table": table, "from": since, "limit": limit, "after": after}
        return self._get(f"/rounds{_query(**facts, order='newest')}")

    def statement(self, round: str, seat: int, lang: Language, origin: str | None) -> bytes:
        path = f"/rounds/{_segment(round)}/seats/{seat}/statement"
        return self._file(path + _query(lang=lang, origin=origin))

    def dispute_file(self, round: str, origin: str | None) -> bytes:
        return self._file(f"/rounds/{_segment(round)}/dispute-file{_query(origin=origin)}")

    def tick(self) -> None:
        """The service keeps time for itself."""

    def close(self) -> None:
        self._client.close()


def _query(**values: object) -> str:
    given = {name: value for name, value in values.items() if value is not None}
    return f"?{urlencode(given)}" if given else ""


def _segment(name: str) -> str:
    """Escaping would not do: a server decodes a path before it chooses the route."""
    if not re.fullmatch(r"[\w-]{1,100}", name, re.ASCII):
        raise Refusal("bad_value", f"{name[:40]!r} is not the name of a table or a round.")
    return name
