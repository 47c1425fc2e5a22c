"""A reconciliation, as JSON and in words."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Annotated, TypedDict

from msgspec import Meta

from housebook.engine.hints import Hint, Hinted, worded
from housebook.engine.rules import rules_hash
from housebook.games.description import explain
from housebook.language.plurals import counted
from housebook.language.words import Words
from housebook.present.replies import AmountText
from housebook.reconcile.report import Finding, Report

CSV_COLUMNS = (
    *("sheet", "row", "cell", "round", "table", "seat", "time"),
    *("code", "expected", "recorded", "message", "explanation", "owed"),
)

# What to do about a finding or a refusal, by its code.
_HINTS: dict[str, str | Hint] = {
    "ambiguous_amount": Hint.SHEET_DECIMAL_MARK,
    "ambiguous_date": Hint.SHEET_DATES,
    "bad_card": Hint.SHEET_LANGUAGE,
    "bad_header": Hint.SHEET_HEADINGS,
    "exchange_ambiguous": "Say how many in a column called exchanged.",
    "meter_needed": "Give it in a column called meter.",
}
_WHEN_CHECKING: dict[str, str | Hint] = {"wrong_currency": Hint.SHEET_CURRENCY}
_WHEN_RECORDING: dict[str, str | Hint] = {
    **dict.fromkeys(
        ("ante_outside_limits", "side_bet_outside_limits", "table_suspended"),
        "If it did happen, give the reason in a column called irregular.",
    ),
    "differs_from_log": Hint.SHEET_SKIP,
    "number_recorded": Hint.SHEET_DAILY_NUMBERS,
    "number_repeated": Hint.SHEET_DAILY_NUMBERS,
    "other_table": Hint.SHEET_TABLE,
}


def hints_by_code(wording: Mapping[Hint, str], *, recording: bool) -> dict[str, str]:
    hints = _HINTS | (_WHEN_RECORDING if recording else _WHEN_CHECKING)
    return {code: text for code, hint in hints.items() if (text := worded(Hinted(hint), wording))}


class RowFindingReply(TypedDict):
    sheet: str | None
    row: int
    cell: str | None
    round: str | None
    table: str | None
    seat: str | None
    time: str | None
    code: str
    expected: AmountText | None
    recorded: AmountText | None
    message: str
    explanation: str | None
    owed: Annotated[
        AmountText | None, Meta(description="To the player. It is negative if they were overpaid.")
    ]


class ReconciliationReply(TypedDict):
    ok: bool
    file: str
    rules_name: str
    rules_hash: str
    currency: str
    rounds: int
    rows: int
    checked: int
    recorded: Annotated[AmountText, Meta(description="The players' net in the rows checked.")]
    expected: AmountText
    overpaid: AmountText
    underpaid: AmountText
    findings: list[RowFindingReply]
    notes: list[str]


def report_json(report: Report, hints: Mapping[str, str] | None = None) -> ReconciliationReply:
    """`hints` gives, by a finding's code, a sentence that names the caller's own way to answer it."""
    text = report.rules.currency.text
    return {
        "ok": report.ok,
        "file": report.name,
        "rules_name": report.rules.name,
        "rules_hash": rules_hash(report.rules),
        "currency": report.rules.currency.code,
        "rounds": report.rounds,
        "rows": report.rows,
        "checked": report.checked,
        "recorded": text(report.recorded),
        "expected": text(report.expected),
        "overpaid": text(report.overpaid),
        "underpaid": text(report.underpaid),
        "findings": [finding_json(report, finding, hints) for finding in report.findings],
        "notes": report.notes,
    }


def finding_json(report: Report, finding: Finding, hints: Mapping[str, str] | None = None) -> RowFindingReply:
    text, expected, recorded = report.rules.currency.text, finding.expected, finding.recorded
    return {
        "sheet": finding.sheet,
        "row": finding.row,
        "cell": finding.cell,
        "round": finding.round,
        "table": finding.table,
        "seat": finding.seat,
        "time": finding.time,
        "code": finding.code,
        "expected": None if expected is None else text(expected),
        "recorded": None if recorded is None else text(recorded),
        "message": _message(finding, hints),
        "explanation": _explanation(report, finding),
        "owed": None if expected is None or recorded is None else text(expected - recorded),
    }


def csv_rows(reply: ReconciliationReply) -> Iterator[list[object]]:
    yield list(CSV_COLUMNS)
    yield from (list(finding.values()) for finding in reply["findings"])


def record_rows(reply: ReconciliationReply, sha256: str, by: str, time: str) -> Iterator[list[object]]:
    """A table that can be filed by itself: a row of totals, then the findings and the notes."""
    whole: Mapping[str, object] = reply
    about = {
        "code": "totals",
        "message": " ".join(summary_lines(reply)),
        **{key: whole[key] for key in ("expected", "recorded", "overpaid", "underpaid", "currency", "file")},
        **{"file_sha256": sha256, "rules": reply["rules_name"], "rules_hash": reply["rules_hash"]},
        **{"checked_by": by, "checked_at": time},
    }
    notes = ({"code": "note", "message": note} for note in reply["notes"])
    columns = list(dict.fromkeys([*CSV_COLUMNS, *about]))
    rows: Iterable[Mapping[str, object]] = chain([about], reply["findings"], notes)
    yield list(columns)
    yield from ([row.get(column) for column in columns] for row in rows)


def finding_lines(reply: ReconciliationReply) -> Iterator[str]:
    for finding in reply["findings"]:
        labels = {key: finding.get(key) for key in ("sheet", "row", "cell", "table", "round", "seat")} | {
            "at": finding["time"]
        }
        place = ", ".join(f"{name} {label}" for name, label in labels.items() if label)
        yield f"{place[0].upper()}{place[1:]}: {finding['message']}"
        if finding["explanation"]:
            yield f"    {finding['explanation']}"


def summary_lines(reply: ReconciliationReply) -> list[str]:
    """The last line is the verdict."""
    code = reply["currency"]
    lines = [
        f"{reply['file']}: {counted(reply['rounds'], 'round')} in {counted(reply['rows'], 'row')}, "
        f"under {reply['rules_name']} ({reply['rules_hash'][:12]}).",
        f"The players' net in the {counted(reply['checked'], 'row')} checked: "
        f"{reply['recorded']} {code} recorded, {reply['expected']} {code} due.",
        f"Overpaid to players: {reply['overpaid']} {code}. Underpaid: {reply['underpaid']} {code}.",
    ]
    if reply["ok"]:
        return [*lines, "Every row was paid as the rules say."]
    unchecked = reply["rows"] - reply["checked"]
    left = (
        f" The totals leave out {counted(unchecked, 'row')} that could not be checked." if unchecked else ""
    )
    return [*lines, f"{counted(len(reply['findings']), 'finding')}.{left}"]


def _message(finding: Finding, hints: Mapping[str, str] | None) -> str:
    return f"{finding.message} {(hints or {}).get(finding.code, '')}".strip()


def _explanation(report: Report, finding: Finding) -> str | None:
    rules = finding.rules or report.rules
    return " ".join(explain(Words(), rules, finding.result, 1)) if finding.result else finding.explanation
