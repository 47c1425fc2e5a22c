"""Four eyes: a rule change or an adjustment is proposed by one person and approved by another."""

from contextlib import suppress

from msgspec.structs import replace

from housebook.audit.controls import complaints, meter_changes, payments
from housebook.audit.controls.proposals import ProposalStep
from housebook.audit.controls.state import OnViolation, State
from housebook.audit.controls.tables import (
    put_in_force,
    require_no_schedule,
    require_not_closed,
    require_rules,
)
from housebook.audit.log.entries import (
    AdjustmentProposed,
    Approval,
    Change,
    ChangeApplied,
    ChangeApproved,
    ChangeCancelled,
    ChangeProposed,
    ChangeRejected,
    Header,
    MeterProposed,
    PrizeProposed,
    RoundProposal,
    Tenure,
    table_of,
)
from housebook.engine.errors import Refusal
from housebook.engine.hints import Hint, Hinted
from housebook.engine.money import MAX_UNITS


def proposed(state: State, entry: ChangeProposed, flag: OnViolation) -> None:
    if entry.change != f"C{state.changes_made + 1}":
        flag("change_number", f"The next change is C{state.changes_made + 1}, not {entry.change}.")
    require_rules(state, entry.rules, flag)
    _require_fresh(state, entry, flag)
    for name, current in entry.replaces.items():
        if current == entry.rules:
            flag("no_change", f"The table {name} already has these rules.")
        if entry.rollback and (name not in state.tables or state.tables[name].tenure.replaced != entry.rules):
            flag("not_a_rollback", f"These are not the rules that {name} had before.")
    if entry.at and entry.at <= entry.time:
        flag("time_passed", f"{_local(state, entry.at)} has passed. A change cannot be dated back.")
    state.changes_made += 1
    state.changes[entry.change] = Change(entry)


def _local(state: State, time: str) -> str:
    with suppress(Refusal, ValueError):  # a forged log may name a zone or a date that does not exist
        if state.created:
            return state.created.calendar.shown(time)
    return time


def adjustment_proposed(state: State, entry: AdjustmentProposed, flag: OnViolation) -> None:
    state.check_adjustment_id(entry.change, flag)
    if not 0 < abs(entry.amount) <= MAX_UNITS:
        flag("bad_amount", "An adjustment needs an amount: above zero to the player, below zero from them.")
    state.check_round(entry.round, entry.origin, flag)
    in_play = state.open_rounds.get(table_of(entry.round))
    if entry.origin is None and in_play and in_play.started.round == entry.round:
        flag("round_open", f"{entry.round} is still open. Let it finish, or void it.")
    state.adjustments_made += 1
    state.changes[entry.change] = Change(entry)


def approved(state: State, entry: ChangeApproved, flag: OnViolation) -> None:
    change = _for_a_second_person(state, entry, flag)
    if change is None:
        return
    if isinstance(change.proposal, RoundProposal):
        payments.decided(state, change.proposal, entry, flag)
    else:
        if entry.paid:
            flag("payout_mismatch", f"{entry.change} is no prize, but its approval pays one.")
        meter_changes.approved(state, change.proposal, entry, flag)
    if isinstance(change.proposal, AdjustmentProposed):
        payments.adjusted(state, change.proposal, entry.time)
        complaints.follow(state, entry)
    if not isinstance(change.proposal, ChangeProposed):
        del state.changes[entry.change]
        return
    _require_fresh(state, change.proposal, flag)
    for name in change.proposal.replaces:
        require_no_schedule(state, name, flag)
    state.changes[entry.change] = Change(change.proposal, Approval(entry.by, entry.time))


def rejected(state: State, entry: ChangeRejected, flag: OnViolation) -> None:
    if change := _for_a_second_person(state, entry, flag):
        if isinstance(change.proposal, RoundProposal):
            payments.decided(state, change.proposal, entry, flag)
        elif entry.meters:
            flag("meter_mismatch", f"{entry.change} is no prize, but its rejection changes a meter.")
        complaints.follow(state, entry)
        del state.changes[entry.change]


def cancelled(state: State, entry: ChangeCancelled, flag: OnViolation) -> None:
    change = _waiting(state, entry.change, flag)
    if change is None:
        return
    if isinstance(change.proposal, PrizeProposed):
        flag("prize_waiting", f"{entry.change} is a jackpot prize. A manager approves it or rejects it.")
    user = state.users.get(entry.by)
    if user and user.role != "manager" and entry.by != change.proposal.by:
        flag(
            "wrong_role",
            f"Only a manager, or {change.proposal.by} who proposed it, can cancel {entry.change}.",
        )
    if change.proposal in state.due(entry.time):
        flag("change_overdue", f"{entry.change} was already due, so it could not be cancelled.")
    complaints.follow(state, entry)
    del state.changes[entry.change]


def applied(state: State, entry: ChangeApplied, flag: OnViolation) -> None:
    change = _waiting(state, entry.change, flag)
    if change is None:
        return
    proposal = change.proposal
    if change.approval is None or not isinstance(proposal, ChangeProposed):
        flag("unapproved_rules", f"{entry.change} was applied, but it is not an approved rule change.")
        return
    if proposal.at and entry.time < proposal.at:
        flag("change_too_early", f"{entry.change} was applied before its time, {proposal.at}.")
    take_effect(state, proposal, change.approval)


def tenure_from(proposal: ChangeProposed, approval: Approval | ProposalStep) -> Tenure:
    """A change that is approved after its time is not dated back."""
    return Tenure(
        rules=proposal.rules,
        since=max(proposal.at or "", approval.time),
        change=proposal.change,
        proposed_by=proposal.by,
        approved_by=approval.by,
        reason=proposal.reason,
    )


def take_effect(state: State, proposal: ChangeProposed, approval: Approval) -> None:
    tenure = tenure_from(proposal, approval)
    for name in proposal.replaces:
        put_in_force(state, name, tenure)
    del state.changes[proposal.change]


def closed_tables(state: State, proposal: ChangeProposed) -> list[str]:
    return [name for name in proposal.replaces if (it := state.tables.get(name)) and it.status == "closed"]


def stale_tables(state: State, proposal: ChangeProposed) -> list[str]:
    """The tables whose rules have changed since the proposal was made, even if they then changed back."""
    return [name for name in proposal.replaces if _has_changed(state, name, proposal)]


def _has_changed(state: State, name: str, proposal: ChangeProposed) -> bool:
    if name not in state.tables:
        return proposal.replaces[name] is not None
    tenure = state.tables[name].tenure
    # Only a later proposal can have brought the rules back, so the numbers tell, and no clock is needed.
    came_back = tenure.change is not None and int(tenure.change[1:]) > int(proposal.change[1:])
    return came_back or tenure.rules != proposal.replaces[name]


def _require_fresh(state: State, proposal: ChangeProposed, flag: OnViolation) -> None:
    if stale := stale_tables(state, proposal):
        flag(
            "stale_proposal",
            f"{proposal.change} is stale: the rules of {', '.join(stale)} have changed since it was made. "
            "Cancel it and propose again.",
        )
    for name in proposal.replaces:
        require_not_closed(state, name, flag)


def _waiting(state: State, change_id: str, flag: OnViolation) -> Change | None:
    if change_id not in state.changes:
        made = state.changes_made if change_id[0] == "C" else state.adjustments_made
        if int(change_id[1:]) > made:
            flag("no_such_change", Hinted(f"There is no {change_id}. ", Hint.LIST_CHANGES))
        else:
            flag("change_decided", Hinted(f"{change_id} has already been decided. ", Hint.LIST_CHANGES))
    return state.changes.get(change_id)


def _for_a_second_person(
    state: State, entry: ChangeApproved | ChangeRejected, flag: OnViolation
) -> Change | None:
    change = _waiting(state, entry.change, flag)
    if change and change.approval:
        flag("change_decided", f"{entry.change} is already approved. Until its time, it can be cancelled.")
        return None
    if change and change.proposal.by == entry.by:
        flag("own_proposal", f"{entry.by} proposed {entry.change}, so another manager must decide on it.")
    return change


def approval(state: State, header: Header, change_id: str, reason: str | None = None) -> ChangeApproved:
    """The entry that approves any proposal now."""
    made = change.proposal if (change := state.changes.get(change_id)) else None
    entry = ChangeApproved(**header, change=change_id, reason=reason)
    if isinstance(made, RoundProposal):
        return replace(
            entry, meters=payments.meters_after(state, made, True), paid=payments.to_pay(state, made)
        )
    return (
        replace(entry, meters=meter_changes.effect(state, made)) if isinstance(made, MeterProposed) else entry
    )


def rejection(state: State, header: Header, change_id: str, reason: str | None = None) -> ChangeRejected:
    made = change.proposal if (change := state.changes.get(change_id)) else None
    meters = payments.meters_after(state, made, False) if isinstance(made, RoundProposal) else ()
    return ChangeRejected(**header, change=change_id, reason=reason, meters=meters)
