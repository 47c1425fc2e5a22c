"""The checks of tables that are dealt by hand."""

from msgspec.structs import replace

from housebook.audit.controls import snapshots
from housebook.compliance.checks.context import CheckContext
from housebook.compliance.profile import Requirement
from housebook.compliance.result import CheckResult, not_measured, some
from housebook.language.plurals import counted

_GIVE_PAYMENTS = "Have the table record what it really pays. Until then, no mispayment can show."


def irregular_rounds(context: CheckContext, requirement: Requirement) -> CheckResult:
    stats = context.stats
    recorded, irregular = stats.recorded.total(), stats.irregular.total()
    details = some(
        [
            f"Table {table}: {number:,} of {counted(stats.recorded[table], 'round')} irregular."
            for table, number in stats.irregular.most_common()
        ]
    )
    details += some(
        [f"{kind.replace('_', ' ').capitalize()}: {it:,}." for kind, it in stats.breaches.most_common()]
    )
    details += some(stats.first_irregular)
    evidence = (
        f"{irregular:,} of {counted(recorded, 'round')} dealt by hand {'was' if irregular == 1 else 'were'} "
        "irregular. What was due is proved. Their shuffles are not, and are not among those tested."
    )
    return CheckResult("warn" if irregular else "pass", evidence, details)


def mispayments(context: CheckContext, requirement: Requirement) -> CheckResult:
    """Those of the surveillance report. It warns of each that arose in the period and is not settled now."""
    found = context.stats.surveillance
    unstated = sum(it.unstated for it in found.dealing.values())
    stated = sum(found.hands.values()) - unstated
    unsettled = [
        f"{it.round}{f' in {it.origin}' if it.origin else ''}, seat {it.seat}: "
        f"{'owed' if it.owed > 0 else 'overpaid by'} {it.money.labelled(abs(it.owed))}."
        for it in snapshots.current(context.chain.newest.log).state.mispayments()
        if context.period.holds(it.time)
    ]
    said = []
    if stated:
        said.append(
            f"Mispaid: {len(found.mispayments):,} of {counted(stated, 'hand')} whose payment is known."
        )
    if found.earlier:
        said.append(f"What was paid or due changed for {counted(len(found.earlier), 'earlier hand')}.")
    if unstated:
        said.append(f"The table did not say what it paid for {counted(unstated, 'hand')}.")
    if not (stated or found.mispayments or found.earlier or unsettled):
        return replace(not_measured(" ".join(["Nothing to judge.", *said])), next_step=_GIVE_PAYMENTS)
    said.append(f"Not yet settled: {len(unsettled):,}.")
    return CheckResult("warn" if unsettled else "pass", " ".join(said), some(unsettled))
