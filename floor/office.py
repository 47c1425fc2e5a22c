"""The managers' work: rule changes and adjustments under four eyes, and tables' status and limits."""

from collections.abc import Iterable, Iterator, Sequence

from housebook.audit.controls.changes import approval, rejection
from housebook.audit.controls.proposals import ChangeRecord
from housebook.audit.controls.state import refuse
from housebook.audit.controls.tables import no_such_table, require_no_schedule
from housebook.audit.log import entries as kinds
from housebook.audit.log.entries import AnyEntry, Header, SourceFile, TableStatus
from housebook.audit.log.layout import layout_for
from housebook.engine.errors import Refusal
from housebook.engine.hints import Hint, Hinted
from housebook.engine.money import Currency
from housebook.engine.rules import Limits, Rules, rules_hash
from housebook.floor import inputs
from housebook.floor.acts import Confirm, MakeEntries, act, check_act
from housebook.floor.adjustments import adjustment_proposal
from housebook.floor.dealing import apply_due_changes
from housebook.floor.journal import IdempotencyInput, Journal
from housebook.floor.meter_decimals import MeterDecimals
from housebook.floor.meter_requests import MeterRequest, meter_proposal
from housebook.floor.recorded_rounds import CorrectedCards
from housebook.floor.sequels import correction
from housebook.reports.table_warnings import closes_every_table, closing_warnings

Sources = Sequence[tuple[str, str]]  # the name and text of each YAML file


class Office:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def propose(
        self,
        by: str,
        rules: Rules,
        sources: Sources,
        tables: Iterable[str],
        reason: str,
        at: str | None = None,
        *,
        request_id: str | None = None,
    ) -> ChangeRecord:
        """The resolved rules go into the log now, so editing their file afterwards changes nothing."""
        names, why, digest = inputs.table_names(tables), inputs.reason(reason), rules_hash(rules)
        if not names:
            raise Refusal("no_table", "Name at least one table.")

        def make(header: Header) -> list[AnyEntry]:
            return [*self._stored(by, rules, sources), self._proposal(header, digest, names, why, at)]

        return self._change(kinds.ChangeProposed, (request_id, by, "propose", digest, names, why, at), make)

    def roll_back(
        self,
        by: str,
        table: str,
        reason: str | None = None,
        at: str | None = None,
        *,
        request_id: str | None = None,
    ) -> ChangeRecord:
        """Propose the rules that a table had before its present ones."""

        def make(header: Header) -> list[AnyEntry]:
            if table not in self._journal.state.tables:
                raise Refusal("no_such_table", no_such_table(self._journal.state, table))
            require_no_schedule(self._journal.state, table, refuse)
            tenure = self._journal.state.tables[table].tenure
            if tenure.replaced is None:
                raise Refusal("nothing_to_roll_back", f"The table {table} has never had other rules.")
            why = inputs.optional_reason(reason) or f"Roll back {tenure.change or 'the last rules'}"
            return [self._proposal(header, tenure.replaced, (table,), why, at, rollback=True)]

        return self._change(kinds.ChangeProposed, (request_id, by, "rollback", table, reason, at), make)

    def _proposal(
        self,
        header: Header,
        digest: str,
        names: Sequence[str],
        why: str,
        at: str | None,
        rollback: bool = False,
    ) -> kinds.ChangeProposed:
        state = self._journal.state
        return kinds.ChangeProposed(
            **header,
            change=f"C{state.changes_made + 1}",
            rules=digest,
            replaces={
                name: state.tables[name].tenure.rules if name in state.tables else None for name in names
            },
            reason=why,
            at=at,
            rollback=rollback,
        )

    def require_layout_for(self, rules: Rules) -> None:
        self._journal.require_layout(layout_for(rules), f"The game of {rules.name}")

    def _stored(self, by: str, rules: Rules, sources: Sources) -> Iterator[AnyEntry]:
        MeterDecimals(self._journal).require(rules)
        header, digest = self._journal.header(by), rules_hash(rules)
        self.require_layout_for(rules)
        if digest not in self._journal.state.rules:
            yield kinds.RulesStored(**header, rules=digest, document=rules)
        if sources:
            yield kinds.RulesSource(
                **header, rules=digest, files=tuple(SourceFile(*file) for file in sources)
            )

    def adjust(
        self,
        by: str,
        round_id: str,
        seat: int,
        amount: str,
        reason: str,
        origin: str | None = None,
        currency: Currency | None = None,
        *,
        player_note: str | None = None,
        confirm: Confirm | None = None,
        request_id: str | None = None,
    ) -> ChangeRecord:
        """Propose to pay a seat `amount` more, or if it is negative, less. It is a decimal, as typed."""
        why, note = inputs.reason(reason), inputs.player_note(player_note)

        def make(header: Header) -> list[AnyEntry]:
            return [
                adjustment_proposal(
                    self._journal, header, round_id, seat, amount, why, origin, currency, note
                )
            ]

        call = (request_id, by, "adjust", round_id, seat, amount, why, origin, currency)
        return self._change(kinds.AdjustmentProposed, (*call, *inputs.if_given(note)), make, confirm)

    def correct(
        self, by: str, round_id: str, cards: CorrectedCards, reason: str, *, request_id: str | None = None
    ) -> ChangeRecord:
        """Propose the right cards for a recorded round, of which some were misread."""
        why, sound = inputs.reason(reason), inputs.checked(cards, CorrectedCards)

        def make(header: Header) -> list[AnyEntry]:
            return [correction(self._journal, header, round_id, sound, why)]

        return self._change(kinds.CorrectionProposed, (request_id, by, "correct", round_id, sound, why), make)

    def change_meter(
        self, by: str, typed: MeterRequest, reason: str, *, request_id: str | None = None
    ) -> ChangeRecord:
        """Propose an opening balance for a jackpot meter, a correction, or a move to another meter."""
        why = inputs.reason(reason)

        def make(header: Header) -> list[AnyEntry]:
            return [meter_proposal(self._journal.state, header, typed, why)]

        return self._change(kinds.MeterProposed, (request_id, by, "meter", typed, why), make)

    def approve(
        self,
        by: str,
        change: str,
        reason: str | None = None,
        *,
        confirm: Confirm | None = None,
        request_id: str | None = None,
    ) -> ChangeRecord:
        return self._decide(kinds.ChangeApproved, by, change, reason, request_id, confirm)

    def check_approval(self, by: str, change: str) -> None:
        """Refuse now what `approve` would refuse, before a person is asked to read the proposal."""
        journal, named = self._journal, inputs.change_id(change)

        def work() -> None:
            apply_due_changes(journal)
            journal.rehearse(approval(journal.state, journal.header(by), named))

        journal.transact(work)

    def reject(
        self, by: str, change: str, reason: str | None = None, *, request_id: str | None = None
    ) -> ChangeRecord:
        return self._decide(kinds.ChangeRejected, by, change, reason, request_id)

    def cancel(
        self, by: str, change: str, reason: str | None = None, *, request_id: str | None = None
    ) -> ChangeRecord:
        return self._decide(kinds.ChangeCancelled, by, change, reason, request_id)

    def _decide(
        self,
        kind: type[kinds.Decision],
        by: str,
        change: str,
        reason: str | None,
        request_id: str | None,
        confirm: Confirm | None = None,
    ) -> ChangeRecord:
        named, why = inputs.change_id(change), inputs.optional_reason(reason)
        call = (request_id, by, kinds.KINDS[kind], named, why)

        def make(header: Header) -> list[AnyEntry]:
            if kind is kinds.ChangeApproved:
                return [approval(self._journal.state, header, named, why)]
            if kind is kinds.ChangeRejected:
                return [rejection(self._journal.state, header, named, why)]
            return [kind(**header, change=named, reason=why)]

        return self._change(kind, call, make, confirm)

    def set_status(
        self, by: str, table: str, status: TableStatus, reason: str, *, request_id: str | None = None
    ) -> list[str]:
        """Returns what closing the table warns of. A schedule that is left with no table is cancelled."""
        journal, why = self._journal, inputs.reason(reason)

        def make(header: Header) -> list[AnyEntry]:
            name, state = inputs.table_name(table), journal.state
            cancelled = [
                kinds.ChangeCancelled(**journal.header(by), change=made.change, reason=f"{name} was closed")
                for made in state.scheduled()
                if status == "closed" and closes_every_table(state, made, name)
            ]
            return [*cancelled, kinds.TableStatusSet(**header, table=name, status=status, reason=why)]

        def work() -> list[str]:
            apply_due_changes(journal)
            warnings = closing_warnings(journal.state, table) if status == "closed" else []
            act(self._journal, kinds.TableStatusSet, (request_id, by, "table", table, status, why), make)
            return warnings

        return journal.transact(work)

    def set_limits(
        self,
        by: str,
        table: str,
        least: str | None,
        most: str | None,
        reason: str | None = None,
        *,
        request_id: str | None = None,
    ) -> None:
        """Narrow the Antes. One that is not given stays as it is, and with neither the rules' own return."""
        why = inputs.optional_reason(reason)

        def make(header: Header) -> list[AnyEntry]:
            name, state = inputs.table_name(table), self._journal.state
            if (held := state.tables.get(name)) is None:
                raise Refusal("no_such_table", no_such_table(state, name))
            rules = state.rules[held.tenure.rules]
            now, units = held.ante or rules.ante, rules.currency.units
            wanted = Limits(
                now.min if least is None else units(least), now.max if most is None else units(most)
            )
            ante = None if wanted == rules.ante or (least, most) == (None, None) else wanted
            return [
                kinds.TableLimitsSet(**header, table=name, rules=held.tenure.rules, ante=ante, reason=why)
            ]

        act(self._journal, kinds.TableLimitsSet, (request_id, by, "limits", table, least, most, why), make)

    def set_rules(self, by: str, table: str, rules: Rules, sources: Sources) -> None:
        """Make sure that a table plays these rules. Only a test log takes them unapproved."""

        def work() -> None:
            apply_due_changes(self._journal)
            state, digest = self._journal.state, rules_hash(rules)
            if table in state.tables and state.tables[table].tenure.rules == digest:
                return
            if not state.is_test:
                raise Refusal(
                    "unapproved_rules",
                    Hinted(
                        f"These are not the approved rules of the table {table}, "
                        "and a live log plays no others. ",
                        Hint.PROPOSE_CHANGE,
                    ),
                )
            setting = kinds.TableRulesSet(
                **self._journal.header(by), table=inputs.table_name(table), rules=digest
            )
            self._journal.add_together(*self._stored(by, rules, sources), setting)

        self._journal.transact(work)

    def _change(
        self, kind: type, call: IdempotencyInput, make: MakeEntries, confirm: Confirm | None = None
    ) -> ChangeRecord:
        def checked(header: Header) -> list[AnyEntry]:
            made = make(header)
            check_act(self._journal, made, made[-1], confirm)
            return made

        def work() -> ChangeRecord:
            change_id = getattr(act(self._journal, kind, call, checked), "change", "")
            return self._journal.look_up(lambda history: history.change(change_id))

        return self._journal.transact(work)
