"""What a game server does at a table. Each answer is a view, which holds no hidden card."""

from collections.abc import Sequence

from msgspec.structs import asdict

from housebook import games
from housebook.audit.controls.authority import check_role
from housebook.audit.controls.state import OpenRound, refuse
from housebook.audit.disputes.recorded_view import logged_view
from housebook.audit.disputes.replay import replay_entries
from housebook.audit.log.entries import AnyEntry, RoundVoided, table_of
from housebook.audit.log.records import require_seat
from housebook.audit.log.times import stamp_ms
from housebook.engine.errors import Damage
from housebook.engine.hints import Hint, Hinted
from housebook.engine.round import Move, Stake
from housebook.floor import inputs
from housebook.floor.dealing import Deal, Dealing, NextRound
from housebook.floor.journal import Journal
from housebook.floor.sequels import replay_so_far
from housebook.games.view import RoundView, view


class Tables:
    """Each method is one durable step. With a request id, a retry gets the first answer again."""

    def __init__(self, journal: Journal, dealing: Dealing) -> None:
        self._journal, self._dealing = journal, dealing

    def next_round(self, by: str, table: str) -> NextRound:
        return self._journal.transact(lambda: self._dealing.next_round(by, table))

    def start(
        self,
        by: str,
        table: str,
        stakes: Sequence[Stake | inputs.TypedStake],
        *,
        client_seed: str = "",
        commitment: str | None = None,
        rules_hash: str | None = None,
        request_id: str | None = None,
    ) -> RoundView:
        """Deal a round, and answer with the table's view of it."""
        arguments = (table, inputs.stakes(stakes), client_seed, commitment, rules_hash)

        def work() -> RoundView:
            check_role(self._journal.state, by, ("dealer",), refuse, table)
            request, earlier = self._journal.request(request_id, by, "start", *arguments)
            if earlier:
                return self._as_first_answered(earlier, None)
            return self._view(self._dealing.start(by, *arguments, request), None)

        return self._journal.transact(work)

    def decide(
        self, by: str, round_id: str, move: Move, *, street: int | None = None, request_id: str | None = None
    ) -> RoundView:
        """Log a seat's decision, settle the round if it was the last, and answer with that seat's view."""
        move = inputs.move(move)

        def work() -> RoundView:
            check_role(self._journal.state, by, ("dealer",), refuse, table_of(round_id))
            request, earlier = self._journal.request(
                request_id, by, "decide", round_id, move, *inputs.if_given(street)
            )
            if earlier:
                return self._as_first_answered(earlier, move.seat)
            if street is not None:
                deal = self._dealing.deal_of(round_id)
                games.check_street(deal.rules, deal.round.play, street)
            return self._view(self._dealing.decide(by, round_id, move, request), move.seat)

        return self._journal.transact(work)

    def void(
        self,
        by: str,
        round_id: str,
        reason: str,
        *,
        player_note: str | None = None,
        request_id: str | None = None,
    ) -> RoundView:
        note = inputs.player_note(player_note)

        def work() -> RoundView:
            check_role(self._journal.state, by, ("manager",), refuse)
            arguments = (by, "void", round_id, reason, *inputs.if_given(note))
            request, earlier = self._journal.request(request_id, *arguments)
            if earlier:
                return self._as_first_answered(earlier, None)
            return self._view(self._dealing.void(by, round_id, inputs.reason(reason), request, note), None)

        return self._journal.transact(work)

    def view(self, by: str, round_id: str, seat: int | None = None) -> RoundView:
        """A round as one seat sees it, or as the table does. Only that table's dealer may ask."""

        def work() -> RoundView:
            table = table_of(round_id)
            check_role(self._journal.state, by, ("dealer",), refuse, table)
            self._dealing.catch_up(table)
            is_open = self._open_at(table) == round_id
            if not is_open and table in self._journal.state.hand_tables:
                replayed, origin = replay_so_far(self._journal, round_id)
                if replayed.started.by_hand:
                    return logged_view(origin or self._journal.keys.origin, replayed, seat)
            return (
                self._view(self._dealing.deal_of(round_id), seat) if is_open else self._logged(round_id, seat)
            )

        return self._journal.transact(work)

    def open_round(self, by: str, table: str) -> str | None:
        """The round that is open at a table, such as one that a crash interrupted."""

        def work() -> str | None:
            check_role(self._journal.state, by, ("dealer",), refuse, table)
            self._dealing.catch_up(table)
            return self._open_at(table)

        return self._journal.transact(work)

    def _open_at(self, table: str) -> str | None:
        round = self._journal.state.open_rounds.get(table)
        return round.started.round if round else None

    def _as_first_answered(self, entry: AnyEntry, seat: int | None) -> RoundView:
        return self._logged(getattr(entry, "round", ""), seat, entry.seq)

    def _logged(self, round_id: str, seat: int | None, until: int | None = None) -> RoundView:
        """A round worked out again from its entries, as it stood after entry `until`."""
        record, origin = self._journal.look_up(lambda it: (it.round(round_id), it.log.head.origin))
        seed = (
            bytes.fromhex(record.ended.seed or "") if record.ended else self._dealing.deal_of(round_id).seed
        )
        later: list[AnyEntry] = [entry for entry in record.decisions if until is None or entry.seq <= until]
        # A settlement is part of the answer to the last decision, and a void is a step of its own.
        if record.ended and (
            until is None or record.ended.seq <= until + (type(record.ended) is not RoundVoided)
        ):
            later.append(record.ended)
        replayed = replay_entries(record.rules, record.started, later)
        if replayed.findings or replayed.play is None:
            raise Damage("replay_differs", Hinted(f"{round_id} does not replay as recorded. ", Hint.VERIFY))
        last = later[-1] if later else record.started
        round = OpenRound(record.started, replayed.play, last.seq, last.time)
        return self._view(Deal(record.rules, round, seed, (), replayed.result), seat, origin)

    def _view(self, deal: Deal, seat: int | None, origin: str | None = None) -> RoundView:
        started, play, result = deal.round.started, deal.round.play, deal.result
        if seat is not None:
            require_seat(started, seat)
        deadline = None if result else self._dealing.deadline_ms(deal.rules, deal.round)
        return RoundView(
            **asdict(view(deal.rules, play, deal.deck, result, seat)),
            origin=origin or self._journal.keys.origin,
            round=started.round,
            status="open" if result is None else "void" if result.seats[0].outcome == "void" else "settled",
            rules_hash=started.rules,
            commitment=started.commitment or "",
            client_seed=started.client_seed,
            currency=deal.rules.currency,
            deadline=None if deadline is None else stamp_ms(deadline),
        )
