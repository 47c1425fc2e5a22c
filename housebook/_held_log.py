"""`open_log`: dealing into a log that this process holds."""

import os
import warnings
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from housebook._arguments import FilePath, optional_text
from housebook._dealer import Dealer
from housebook.audit.log.entries import TESTER
from housebook.engine.errors import Refusal
from housebook.engine.notation import Language
from housebook.engine.round import Move
from housebook.floor.floor import Floor
from housebook.floor.inputs import TypedStake
from housebook.floor.keys import PrivateFiles
from housebook.floor.live_rollover import open_newest
from housebook.floor.recorded_rounds import PaidSeat, RecordedRound
from housebook.floor.sequels import record_paid
from housebook.floor.succession import successor_named
from housebook.present.disputes.search_query import read_query
from housebook.present.games.views import view_json
from housebook.present.replies import as_plain
from housebook.server.operations import disputes, players
from housebook.server.operations.base import Call
from housebook.server.operations.local import LocalHost, finish
from housebook.server.operations.scope import Scope


def open_log(path: FilePath, *, token: str | None = None, key_file: FilePath | None = None) -> Dealer:
    """Become a log's one writer. A live log needs a dealer's `token`, and a test log needs none.

    The key is `key_file`, or else the one in HOUSEBOOK_KEY_FILE, or else the one beside the log.
    """
    path, token = Path(path), optional_text("token", token)
    floor = _with_default_key(path) if key_file is None else open_newest(path, Path(key_file))
    try:
        if (reached := floor.journal.path) != path:
            warnings.warn(
                f"{path} was rolled over, so this deals into its successor, {reached}.", stacklevel=2
            )
        held = HeldLog(floor, token)
        held.sign_in()
    except BaseException:
        floor.close()
        raise
    return Dealer(held)


def _with_default_key(path: Path) -> Floor:
    if named := os.environ.get("HOUSEBOOK_KEY_FILE"):
        try:
            return open_newest(path, Path(named))
        except Refusal as refusal:
            # The variable may be meant for another log. Release 1.0 never read it.
            if refusal.code not in ("wrong_key", "key_missing") or not PrivateFiles.of(path).key.exists():
                raise
    return open_newest(path)


class HeldLog:
    def __init__(self, floor: Floor, token: str | None) -> None:
        self.floor, self._tables, self._token = floor, floor.tables, token

    def _user(self) -> str:
        """Asked for each call, since a token can expire while the log is open."""
        return TESTER if self._token is None else self.floor.staff.token_user(self._token)

    def sign_in(self) -> None:
        journal = self.floor.journal
        if self._token is None and not journal.state.is_test:
            raise Refusal("sign_in_needed", "This is a live log. Give a dealer's token.")
        try:
            self._user()
        except Refusal:
            if journal.state.successor_key is None:
                raise
            named = successor_named(journal.path, journal.files, journal.keys.origin)
            where = f"Use its successor, {named}." if named else "Use its successor."
            raise Refusal(
                "log_closed", f"This log was rolled over, and knows no later token. {where}"
            ) from None

    def next_round(self, table: str) -> dict[str, Any]:
        return asdict(self._tables.next_round(self._user(), table))

    def start_round(
        self,
        table: str,
        seats: tuple[TypedStake, ...],
        client_seed: str,
        commitment: str | None,
        rules_hash: str | None,
        request_id: str,
    ) -> dict[str, Any]:
        view = self._tables.start(
            self._user(),
            table,
            seats,
            client_seed=client_seed,
            commitment=commitment,
            rules_hash=rules_hash,
            request_id=request_id,
        )
        return dict(view_json(view))

    def decide(self, round: str, move: Move, street: int | None, request_id: str) -> dict[str, Any]:
        view = self._tables.decide(self._user(), round, move, street=street, request_id=request_id)
        return dict(view_json(view))

    def record_round(self, table: str, given: RecordedRound, request_id: str) -> dict[str, Any]:
        return dict(view_json(self.floor.recording.record(self._user(), table, given, request_id=request_id)))

    def record_paid(self, round: str, seats: list[PaidSeat], request_id: str) -> dict[str, Any]:
        view = record_paid(self.floor.journal, self._user(), round, seats, request_id=request_id)
        return dict(view_json(view))

    def view(self, round: str, seat: int | None) -> dict[str, Any]:
        return dict(view_json(self._tables.view(self._user(), round, seat)))

    def open_round(self, table: str) -> str | None:
        return self._tables.open_round(self._user(), table)

    def player_rounds(
        self, player: str, table: str | None, since: str | None, limit: int, after: str | None
    ) -> dict[str, Any]:
        query = read_query(self.floor.calendar, player=player, table=table, start=since)
        return as_plain(finish(players.player_rounds(self._call(), None, query, limit, after, True)))

    def statement(self, round: str, seat: int, lang: Language, origin: str | None) -> bytes:
        return finish(disputes.write_statement(self._call(), Scope(True, origin), round, seat, lang)).content

    def dispute_file(self, round: str, origin: str | None) -> bytes:
        return finish(disputes.export_round(self._call(), Scope(True, origin), round)).content

    def _call(self) -> Call:
        host = LocalHost([self.floor.journal.path], None, lambda *_: self._user(), self.floor)
        return Call(host, self._user())

    def tick(self) -> None:
        self.floor.tick()

    def close(self) -> None:
        self.floor.close()
