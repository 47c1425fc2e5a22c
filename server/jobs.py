"""What runs in a worker's process. Heavy imports are inside the jobs, so the service itself stays small."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from housebook.audit import search
from housebook.audit.entries import ChangeProposed
from housebook.audit.log import Log, read
from housebook.audit.notes import Head, Verifier, split_note
from housebook.audit.reconcile.report import Reading
from housebook.audit.verification.verdict import Verdict
from housebook.compliance.profile import shipped_profile
from housebook.compliance.result import Compliance
from housebook.engine.errors import Refusal
from housebook.engine.rules import Rules
from housebook.present.anchors import checkpoint_json
from housebook.present.disputes.found import match_json
from housebook.present.office.listings import Replacement, replacements
from housebook.rules import loader

if TYPE_CHECKING:
    from housebook.compliance.comply import Inquiry

SENT_RULES = "rules.yaml"  # what problems, and the log, call rules that came as text


class Asked(NamedTuple):
    """A compliance check, as it was typed. The profile is a shipped one, and never a path."""

    profile: str
    start: str | None = None
    end: str | None = None
    day: str | None = None
    key: str | None = None
    checkpoints: Sequence[str] = ()


def _anchors(key: str | None, checkpoints: Sequence[str]) -> tuple[Verifier | None, list[str]]:
    notes = ["".join(f"{line.strip()}\n" for line in note.strip().splitlines()) for note in checkpoints]
    try:
        for note in notes:
            Head.parse(split_note(note)[0])
        return None if key is None else Verifier.parse(key.strip()), notes
    except Refusal as refusal:
        what = "key" if refusal.code == "bad_key" else "checkpoint"
        raise Refusal(refusal.code, f"The {what} that was given cannot be used: {refusal}.") from None


def verify(path: Path, key: str | None, checkpoints: Sequence[str]) -> Verdict:
    from housebook.audit.verification.verify import verify

    return verify(path, *_anchors(key, checkpoints))


def _inquiry(asked: Asked) -> "Inquiry":
    from housebook.compliance.comply import Inquiry

    anchors = _anchors(asked.key, asked.checkpoints)
    return Inquiry(shipped_profile(asked.profile), asked.start, asked.end, asked.day, *anchors)


def comply(path: Path, asked: Asked) -> Compliance:
    from housebook.compliance.comply import comply

    return comply(path, _inquiry(asked))


def evidence_pack(path: Path, result: Compliance) -> bytes:
    from housebook.present.compliance.pack import evidence_pack

    return evidence_pack(path, result)


def reconcile(rules: Rules, file: Path, name: str, reading: Reading) -> bytes:
    """As JSON text, since the findings may be so many that encoding them would hold up the service."""
    from housebook.audit.reconcile.check import reconcile
    from housebook.present.disputes.reconciliation import report_json

    with file.open("rb") as opened:
        return msgspec.json.encode(report_json(reconcile(rules, opened, name, reading)))


def report(
    path: Path,
    name: str,
    format: str,
    start: str | None = None,
    end: str | None = None,
    day: str | None = None,
    table: str | None = None,
) -> tuple[bytes, str]:
    """The file, and its media type."""
    from housebook.compliance.reports import build
    from housebook.present.reports import MEDIA_TYPES, render

    return render(build(path, name, start, end, day, table), format), MEDIA_TYPES[format]


def checkpoint(path: Path) -> dict[str, Any]:
    return read(path, checkpoint_json)


def load_rules(shipped: str | None, yaml: str | None) -> loader.Loaded:
    """Only a name on the shipped list reaches `loader.load`, which would take any other for a path."""
    if yaml is not None:
        return loader.load_text(yaml, SENT_RULES)
    if shipped is None or shipped not in loader.shipped_variants():
        raise Refusal("no_such_rules", f"The shipped variants are {', '.join(loader.shipped_variants())}.")
    return loader.load(shipped)


def shipped_rules() -> list[dict[str, Any]]:
    from housebook.present.rules.validation import shipped_json

    return shipped_json()


def validate_rules(yaml: str) -> dict[str, Any]:
    from housebook.present.rules.validation import validation_json, with_edge_warnings

    return validation_json(with_edge_warnings(loader.validate_text(yaml, SENT_RULES)))


def compare_rules(before: Rules, after: Rules) -> dict[str, Any]:
    from housebook.present.rules.costs import compare

    return compare(before, after, quick=True).as_json()


def effect_of(parts: list[Replacement]) -> list[dict[str, Any]]:
    from housebook.present.office.proposal import Effect

    return Effect(parts).as_json()


def effect_of_proposal(path: Path, proposal: ChangeProposed) -> list[dict[str, Any]]:
    """Its warnings need the state, and so every entry since the last snapshot."""
    return effect_of(read(path, lambda log: replacements(log, proposal)))


def analyze_rules(rules: Rules, ante: str | None, strategy: str) -> dict[str, Any]:
    from housebook.analysis.study import study
    from housebook.present.maths.analysis_json import study_json

    return study_json(study(rules, None if ante is None else rules.currency.units(ante), strategy))


def find_rounds(
    path: Path, query: search.Query, limit: int, after: str | None, newest_first: bool
) -> dict[str, Any]:
    def look(log: Log) -> dict[str, Any]:
        page = search.page(log, query, limit, after, newest_first=newest_first)
        items = [match_json(match, log.calendar, log.created.mode) for match in page.matches]
        return {"items": items, "next": page.next, "findings": page.findings}

    return read(path, look)
