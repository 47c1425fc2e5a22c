"""Dealing rounds into the log. Everything here runs inside the journal's transaction."""

from typing import Annotated

from msgspec import Meta, Struct

from housebook import games
from housebook.audit.controls import rounds as controls
from housebook.audit.controls.authority import check_role
from housebook.audit.controls.meters import check_room_for_bets
from housebook.audit.controls.state import OpenRound, meter_key, refuse
from housebook.audit.controls.tables import outside_table_limits
from housebook.audit.log.entries import (
    HOUSE,
    ChangeApplied,
    Request,
    RoundDecided,
    RoundSettled,
    RoundStarted,
    RoundVoided,
    table_of,
)
from housebook.audit.log.times import milliseconds
from housebook.engine import shuffle
from housebook.engine.cards import Cards
from housebook.engine.errors import Damage, Refusal
from housebook.engine.round import Move, Result, Stake
from housebook.engine.rules import Rules
from housebook.engine.side_bets import JACKPOT
from housebook.floor.inputs import TypedStake
from housebook.floor.journal import Journal
from housebook.floor.logging import logger
from housebook.floor.meter_decimals import MeterDecimals
from housebook.floor.shifts import Shifts


class NextRound(Struct, frozen=True):
    """What a client may read before it bets."""

    round: str
    commitment: Annotated[str, Meta(description="The SHA-256 of that round's seed, in hex.")]
    rules_hash: str
    min_ante: Annotated[str, Meta(description="The least that the table takes now, as a decimal.")] = ""
    max_ante: Annotated[str, Meta(description="The greatest. A manager may narrow both at any time.")] = ""


class Deal(Struct, gc=False):
    """An open round with its secrets. It stays in the writer's memory."""

    rules: Rules
    round: OpenRound
    seed: bytes
    dealt: Cards
    result: Result | None = None

    @property
    def deck(self) -> Cards:
        if len(self.dealt) < self.round.play.dealt:
            self.dealt = games.cards_out(
                self.rules, self.round.play, self.seed, self.round.started.client_seed
            )
        return self.dealt


def apply_due_changes(journal: Journal) -> None:
    """No daemon is needed: whoever writes next first logs the changes whose time has come."""
    if journal.state.changes:
        for proposal in journal.state.due(journal.now):
            journal.add(ChangeApplied(**journal.header(), change=proposal.change))


class Dealing:
    def __init__(self, journal: Journal, seed: str | None) -> None:
        self._journal = journal
        self.shifts = Shifts(journal, seed)
        self._deals: dict[str, Deal] = {}
        self._meter_decimals = MeterDecimals(journal)
        # Nobody can decide while no writer runs, so after a restart a seat has its full time again.
        self._opened_ms = journal.now_ms

    def next_round(self, by: str, table: str) -> NextRound:
        state = self._journal.state
        check_role(state, by, ("dealer",), refuse, table)
        self.catch_up(table)
        controls.check_table_open(state, table, refuse)
        self._require_seeded(table)
        round_id, seed = self._next_seed(table)
        digest = state.tables[table].tenure.rules
        ante, text = state.tables[table].ante or state.rules[digest].ante, state.rules[digest].currency.text
        return NextRound(round_id, shuffle.commitment(seed), digest, text(ante.min), text(ante.max))

    def _require_seeded(self, table: str) -> None:
        if self._journal.state.hand_tables.get(table):
            raise Refusal(
                "wrong_dealing",
                f"The table {table} is dealt by hand, so its rounds are recorded, and never dealt here.",
            )

    def _next_seed(self, table: str) -> tuple[str, bytes]:
        round_id = f"{table}-{self._journal.state.rounds.get(table, 0) + 1}"
        return round_id, shuffle.round_seed(self.shifts.key(self.shifts.current()), round_id)

    def start(
        self,
        by: str,
        table: str,
        given: tuple[Stake | TypedStake, ...],
        client_seed: str = "",
        seen_commitment: str | None = None,
        seen_rules: str | None = None,
        request: Request | None = None,
    ) -> Deal:
        journal, state = self._journal, self._journal.state
        check_role(state, by, ("dealer",), refuse, table)
        self.catch_up(table)
        controls.check_table_ready(state, table, refuse)
        self._require_seeded(table)
        tenure = state.tables[table].tenure
        if seen_rules is not None and seen_rules != tenure.rules:
            raise Refusal(
                "stale_rules", f"The rules of {table} have changed. Read the next commitment again."
            )
        rules = state.rules[tenure.rules]
        stakes = tuple([s if isinstance(s, Stake) else s.in_units(rules.currency) for s in given])
        # First, so that a refusal names the limits in force.
        if (held := state.tables[table]).ante and (
            outside := outside_table_limits(table, held, rules, stakes)
        ):
            raise outside
        play = controls.opening_play(rules, stakes, client_seed)
        if any(JACKPOT in stake.side_bets for stake in stakes):
            self._meter_decimals.require(rules)
            check_room_for_bets(state, rules, stakes, refuse)
        if client_seed and seen_commitment is None:
            raise Refusal(
                "commitment_needed", "A start with a client seed must name the commitment that it saw."
            )
        round_id, seed = self._next_seed(table)
        commitment = shuffle.commitment(seed)
        if seen_commitment is not None and seen_commitment != commitment:
            raise Refusal("stale_commitment", f"That is not the commitment of {round_id}. Read it again.")
        deck, plan = games.cards_out(rules, play, seed, client_seed), games.plan(rules, play)
        journal.add(
            RoundStarted(
                **journal.header(by, request),
                round=round_id,
                shift=state.shift,
                rules=tenure.rules,
                change=tenure.change,
                commitment=commitment,
                client_seed=client_seed,
                seats=stakes,
                positions=plan.positions,
                upcard=plan.upcard(deck),
            )
        )
        deal = self._deals[table] = Deal(rules, state.open_rounds[table], seed, deck)
        self._settle_if_decided(deal)  # a game may have no decisions
        return deal

    def deal_of(self, round_id: str) -> Deal:
        """An open round. After a restart, its cards come from its shift's sealed key."""
        state, table = self._journal.state, table_of(round_id)
        round = state.open_rounds.get(table)
        if round is None or round.started.round != round_id:
            raise controls.not_open(state, round_id)
        deal = self._deals.get(table)
        if deal is None or deal.round is not round:
            seed = shuffle.round_seed(self.shifts.key(round.started.shift), round_id)
            deal = self._deals[table] = Deal(state.rules[round.started.rules], round, seed, ())
        return deal

    def decide(self, by: str, round_id: str, move: Move, request: Request | None = None) -> Deal:
        table = table_of(round_id)
        check_role(self._journal.state, by, ("dealer",), refuse, table)
        round = self._journal.state.open_rounds.get(table)
        late = self.catch_up(table)
        if late and round and (round.started.round, late.seat) == (round_id, move.seat):
            raise Refusal(
                "timed_out", f"Seat {move.seat} ran out of time, and the rules made it {late.action}."
            )
        deal = self.deal_of(round_id)
        self._record(deal, by, move, request)
        return deal

    def _record(self, deal: Deal, by: str, move: Move, request: Request | None = None) -> None:
        journal, round = self._journal, deal.round
        journal.add(
            RoundDecided(
                **journal.header(by, request),
                round=round.started.round,
                prev=round.last_seq,
                seat=move.seat,
                action=move.action,
                places=move.places,
                position=round.play.dealt if move.places else None,
                show=move.show,
                automatic=by == HOUSE,
                multiple=move.multiple,
            )
        )
        self._settle_if_decided(deal)

    def _settle_if_decided(self, deal: Deal) -> None:
        journal, round = self._journal, deal.round
        if round.play.turn is None:
            result = self._result(deal, void=False)
            self._end(
                deal,
                RoundSettled(
                    **journal.header(),
                    round=round.started.round,
                    prev=round.last_seq,
                    seed=deal.seed.hex(),
                    result=result,
                ),
            )

    def void(
        self, by: str, round_id: str, reason: str, request: Request | None = None, note: str | None = None
    ) -> Deal:
        check_role(self._journal.state, by, ("manager",), refuse)
        deal = self.deal_of(round_id)
        self._end(
            deal,
            RoundVoided(
                **self._journal.header(by, request),
                round=round_id,
                prev=deal.round.last_seq,
                seed=deal.seed.hex(),
                result=self._result(deal, void=True),
                reason=reason,
                player_note=note,
            ),
        )
        return deal

    def _result(self, deal: Deal, void: bool) -> Result:
        meter = self._journal.state.meters.get(meter_key(deal.rules) or "")
        return games.settle(deal.rules, deal.round.play, deal.deck, meter, void=void)

    def _end(self, deal: Deal, entry: RoundSettled | RoundVoided) -> None:
        try:
            self._journal.add(entry)
        except Refusal as refusal:
            if isinstance(entry, RoundVoided):
                raise
            # The last decision must not be committed without its settlement.
            raise RuntimeError(f"{entry.round} could not be settled: {refusal}") from refusal
        deal.result = entry.result
        del self._deals[table_of(entry.round)]
        self.shifts.reveal_ended()

    def deadline_ms(self, rules: Rules, round: OpenRound) -> int | None:
        """When the seat whose turn it is runs out of time."""
        if rules.timeout is None:
            return None
        self._opened_ms = min(self._opened_ms, self._journal.now_ms)  # the clock may have been put back since
        return max(milliseconds(round.last_time), self._opened_ms) + 1000 * rules.timeout.seconds

    def catch_up(self, table: str) -> Move | None:
        """Log what the passing of time has made due at a table. Returns the timeout's move, if any."""
        journal = self._journal
        apply_due_changes(journal)
        round = journal.state.open_rounds.get(table)
        if round is None or round.last_time == journal.now:
            return None
        rules = journal.state.rules[round.started.rules]
        deadline = self.deadline_ms(rules, round)
        if (
            deadline is None
            or journal.now_ms < deadline
            or not (move := games.timeout_move(rules, round.play))
        ):
            return None
        self._record(self.deal_of(round.started.round), HOUSE, move)
        return move

    def tick(self) -> None:
        """Catch up everywhere, and end a shift that is a day old."""
        apply_due_changes(self._journal)
        for table in list(self._journal.state.open_rounds):
            try:
                self.catch_up(table)
            except Damage as damage:  # one table's lost key must not stop the clock at the others
                logger().error("round_stuck", table=table, code=damage.code)
        self.shifts.reveal_ended()
