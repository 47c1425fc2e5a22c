"""A reconciliation, as JSON and in words."""

from collections.abc import Iterator, Mapping
from typing import Any

from housebook.audit.reconcile.report import Finding, Report
from housebook.engine.rules import rules_hash
from housebook.present.games.explain import explain
from housebook.present.games.words import Words
from housebook.present.plurals import counted

CSV_COLUMNS = (
    *("sheet", "row", "cell", "round", "table", "seat", "time"),
    *("code", "expected", "recorded", "message", "explanation"),
)


def report_json(report: Report, hints: Mapping[str, str] | None = None) -> dict[str, Any]:
    """`hints` gives, by a finding's code, a sentence that names the caller's own way to answer it."""
    text = report.rules.currency.text
    return {
        "ok": report.ok,
        "rules_hash": rules_hash(report.rules),
        "currency": report.rules.currency.code,
        "rounds": report.rounds,
        "rows": report.rows,
        "checked": report.checked,
        "overpaid": text(report.overpaid),
        "underpaid": text(report.underpaid),
        "findings": [finding_json(report, finding, hints) for finding in report.findings],
        "notes": report.notes,
    }


def finding_json(report: Report, finding: Finding, hints: Mapping[str, str] | None = None) -> dict[str, Any]:
    text = report.rules.currency.text
    return {
        "sheet": finding.sheet,
        "row": finding.row,
        "cell": finding.cell,
        "round": finding.round,
        "table": finding.table,
        "seat": finding.seat,
        "time": finding.time,
        "code": finding.code,
        "expected": None if finding.expected is None else text(finding.expected),
        "recorded": None if finding.recorded is None else text(finding.recorded),
        "message": _message(finding, hints),
        "explanation": _explanation(report, finding),
    }


def csv_rows(report: Report, hints: Mapping[str, str] | None = None) -> Iterator[list[object]]:
    yield list(CSV_COLUMNS)
    for finding in report.findings:
        yield list(finding_json(report, finding, hints).values())


def finding_lines(report: Report, hints: Mapping[str, str] | None = None) -> Iterator[str]:
    for finding in report.findings:
        labels = {
            "sheet": finding.sheet,
            "row": finding.row,
            "cell": finding.cell,
            "table": finding.table,
            "round": finding.round,
            "seat": finding.seat,
            "at": finding.time,
        }
        place = ", ".join(f"{name} {label}" for name, label in labels.items() if label)
        yield f"{place[0].upper()}{place[1:]}: {_message(finding, hints)}"
        if explanation := _explanation(report, finding):
            yield f"    {explanation}"


def summary_lines(report: Report) -> list[str]:
    """The last line is the verdict."""
    money = report.rules.currency.labelled
    lines = [
        f"{report.name}: {counted(report.rounds, 'round')} in {counted(report.rows, 'row')}, "
        f"under {report.rules.name} ({rules_hash(report.rules)[:12]}).",
        f"The players' net in the {counted(report.checked, 'row')} checked: "
        f"{money(report.recorded)} recorded, {money(report.expected)} due.",
        f"Overpaid to players: {money(report.overpaid)}. Underpaid: {money(report.underpaid)}.",
    ]
    if report.ok:
        return [*lines, "Every row was paid as the rules say."]
    unchecked = report.rows - report.checked
    left = (
        f" The totals leave out {counted(unchecked, 'row')} that could not be checked." if unchecked else ""
    )
    return [*lines, f"{counted(len(report.findings), 'finding')}.{left}"]


def _message(finding: Finding, hints: Mapping[str, str] | None) -> str:
    return f"{finding.message} {(hints or {}).get(finding.code, '')}".strip()


def _explanation(report: Report, finding: Finding) -> str | None:
    return " ".join(explain(Words(), report.rules, finding.result, 1)) if finding.result else None
