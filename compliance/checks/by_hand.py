"""The check of tables that are dealt by hand. It runs only for a period that has such rounds."""

from housebook.compliance.checks.context import CheckContext
from housebook.compliance.profile import Requirement
from housebook.compliance.result import CheckResult, some
from housebook.language.plurals import counted

REQUIREMENT = Requirement(
    id="irregular_rounds", title="Irregular rounds dealt by hand", clause="Part of every profile", mark="own"
)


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
        "irregular. Their payouts are proved. Their shuffles are not, and are not among those tested."
    )
    return CheckResult("warn" if irregular else "pass", evidence, details)
