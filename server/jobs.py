"""What runs in a worker's process. Heavy imports are inside the jobs, so the service itself stays small."""

from pathlib import Path

from housebook.audit.chain.reader import Chain, Logs, read_chain
from housebook.audit.disputes import chain_search
from housebook.audit.disputes.search import Query
from housebook.engine.errors import Refusal
from housebook.engine.rules import Rules
from housebook.games.returns import study
from housebook.present.disputes.found import MatchesReply, match_json
from housebook.present.maths.analysis_json import StudyReply, study_json
from housebook.present.office.proposal import EffectReply, effect_json
from housebook.present.replies import encode_reply
from housebook.present.rules.comparison import ComparisonReply, comparison_json
from housebook.present.rules.validation import ShippedReply, ValidationReply, shipped_json, validation_json
from housebook.reconcile.report import ImportOptions
from housebook.reports.review import Replacement
from housebook.rules import costs, loader
from housebook.rules.edge_checks import with_edge_warnings

SENT_RULES = "rules.yaml"  # what problems, and the log, call rules that came as text


def reconcile(rules: Rules, file: Path, name: str, options: ImportOptions) -> bytes:
    """As JSON text, since the findings may be so many that encoding them would hold up the service."""
    from housebook.present.disputes.reconciliation import report_json
    from housebook.reconcile.check import reconcile

    with file.open("rb") as opened:
        return encode_reply(report_json(reconcile(rules, opened, name, options)))


def load_rules(shipped: str | None, yaml: str | None) -> loader.Loaded:
    """Only a name on the shipped list reaches `loader.load`, which would take any other for a path."""
    if yaml is not None:
        return loader.load_text(yaml, SENT_RULES)
    if shipped is None or shipped not in loader.shipped_variants():
        raise Refusal("no_such_rules", f"The shipped variants are {', '.join(loader.shipped_variants())}.")
    return loader.load(shipped)


def shipped_rules() -> list[ShippedReply]:
    return shipped_json()


def validate_rules(yaml: str) -> ValidationReply:
    return validation_json(with_edge_warnings(loader.validate_text(yaml, SENT_RULES)))


def compare_rules(before: Rules, after: Rules) -> ComparisonReply:
    return comparison_json(costs.compare_rules(before, after, quick=True))


def effect_of(parts: list[Replacement]) -> list[EffectReply]:
    return [effect_json(part, part.compared()) for part in parts]


def analyze_rules(rules: Rules, ante: str | None, strategy: str) -> StudyReply:
    return study_json(study(rules, None if ante is None else rules.currency.units(ante), strategy))


def find_rounds(logs: Logs, query: Query, limit: int, after: str | None, newest_first: bool) -> MatchesReply:
    def look(chain: Chain) -> MatchesReply:
        page = chain_search.page(chain, query, limit, after, newest_first=newest_first)
        return {
            "gaps": chain_search.gaps_of(chain, query),
            "logs": [] if chain.alone else [link.span for link in chain.covering(query.period)],
            "items": [match_json(match, chain.calendar, chain.created.mode) for match in page.matches],
            "next": page.next,
            "findings": page.findings,
            "proved": page.proved,
        }

    return read_chain(logs, look)
