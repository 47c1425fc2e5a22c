"""The result of `comply` in words: lines for a terminal, and a printable page."""

from functools import partial
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any

from markupsafe import Markup

from housebook.audit.log.times import Calendar
from housebook.audit.log.zones import zone_label
from housebook.compliance.result import STATUSES, Compliance, Return
from housebook.engine.hints import Hint, worded
from housebook.engine.side_bets import JACKPOT
from housebook.games.description import MAIN
from housebook.language.plurals import counted
from housebook.language.text import printable
from housebook.present import pages
from housebook.present.compliance.reply import (
    CheckReply,
    ComplianceReply,
    PeriodReply,
    ReturnReply,
    SignOffReply,
    compliance_json,
)

RETURN_HEADINGS = ("Group", "Rounds", "Wagered", "Actual", "Expected", "Band", "Result")
RETURN_BASIS = "Returns are per unit wagered. Expected: given the cards seen and the decisions made."
SCOPE = "This is evidence gathered from the log. It is no approval by a regulator or a lab."
MARKS = "Primary: from the regulator's own text. Secondary: from a summary. Own: no regulator's demand."

_RESULTS = {"within": "within", "high": "TOO HIGH", "low": "TOO LOW", "too_few": "too few rounds"}
_LIMITS = {
    "hashes": "only the rules listed ({:,})",
    "digests": "only the code listed ({:,})",
    "minimum": "a return of at least {}",
    "basis": "the return is per {}",
    "side_bets": "a side bet under the minimum is a {}",
    "level": "a confidence level of {}",
    "fail_one_in": "fails past 1 in {:,}",
    "least_rounds": "needs {:,} rounds",
    "warn_minutes": "warns after {:,} minutes",
    "fail_minutes": "fails after {:,} minutes",
    "warn_share": "warns above {} of rounds",
    "warn_count": "a warning needs {:,} or more",
    "fail_share": "fails above {} of rounds",
    "fail_count": "a failure needs {:,} or more",
    "warn_per_day": "warns above {:,} a day",
    "fail_per_day": "fails above {:,} a day",
}
_LIMIT_VALUES = {"wagered": "unit wagered", "ante": "Ante", "warn": "warning", "fail": "failure"}
# A printed page is read away from any terminal.
_ON_PAPER = {
    Hint.KEY_OPTION: "",
    Hint.CHECKPOINT_OPTION: "",
    Hint.FINDING_CODE: "",
    Hint.VERIFY_LISTS_FINDINGS: "",
    Hint.REPORT_VOIDS: "The voids report gives the reasons.",
}


def sign_off_line(signed: SignOffReply, calendar: Calendar) -> str:
    part = "" if signed["covers_period"] else ", which is only a part of this period"
    who = f"Signed off by {signed['by']} at {calendar.shown(signed['time'])}"
    return f"{who}, for play {period_words(signed['period'], calendar)}{part}: {signed['note']}"


def headline(reply: ComplianceReply) -> str:
    counts = ", ".join(f"{reply['counts'][status]} {status}" for status in STATUSES)
    unjudged = f" {counted(n, 'check')} had too little to judge." if (n := not_judged(reply)) else ""
    return f"{'No check failed' if reply['ok'] else 'NOT OK'}: {counts}.{unjudged}"


def not_judged(reply: ComplianceReply) -> int:
    return sum(check["status"] == "warn" and not check["measured"] for check in reply["checks"])


def status_label(check: CheckReply) -> str:
    if any(it["covers_period"] for it in check["sign_offs"]):
        return "signed off"
    return "not judged" if check["status"] == "warn" and not check["measured"] else check["status"]


def period_text(reply: ComplianceReply) -> str:
    whole = "the whole chain of logs" if reply["logs"] else "the whole log"
    return period_words(reply["period"], Calendar(reply["timezone"]), whole)


def period_words(period: PeriodReply, calendar: Calendar, whole: str = "the whole log") -> str:
    shown, start, end = calendar.shown, period["from"], period["to"]
    sides = [f"from {shown(start)}" if start else "", f"until {shown(end)}" if end else ""]
    return " ".join(filter(None, sides)) or whole


def facts(reply: ComplianceReply) -> list[tuple[str, str]]:
    shown, verdict, profile = Calendar(reply["timezone"]).shown, reply["verify"], reply["profile"]
    mode = {"live": "live", "test": "A TEST LOG", None: "unknown"}[verdict.mode]
    is_running = (reply["period"]["to"] or "") > reply["made"]
    known = [
        *(("INCOMPLETE", gap.message) for gap in reply["gaps"]),
        ("Profile", profile["title"] + ("" if profile["shipped"] else " (the operator's own file)")),
        ("Operator", reply["operator"] or "unknown"),
        ("Log", f"{verdict.origin or verdict.log} ({mode})"),
        ("Key fingerprint", verdict.fingerprint),
        (
            "Signed head",
            verdict.root and f"{counted(verdict.entries, 'entry', 'entries')}, root {verdict.root}",
        ),
        *(
            ("Earlier log", f"{it.origin}: {counted(it.entries, 'entry', 'entries')}, root {it.root}")
            for it in reply["logs"]
            if it.origin not in (None, verdict.origin)
        ),
        ("Period", period_text(reply) + ", which had not ended" * is_running),
        ("Time zone", zone_label(reply["timezone"])),
        (
            "Rounds",
            f"{reply['rounds']:,}" if reply["rounds"] or reply["gaps"] or not verdict.ok else "No Activity",
        ),
        ("Made", f"{shown(reply['made'])}, by Housebook {reply['version']}"),
    ]
    return [(name, value) for name, value in known if value]


def limits_line(check: CheckReply) -> str:
    """The limits that a check used, and whose they are."""
    limits, own = check["limits"], check["own_limits"]
    sides = {
        "Limits from the profile": [key for key in limits if key not in own],
        "Housebook's own limits, and no regulator's": own,
    }
    return " ".join(
        f"{whose}: {'; '.join(_limit(key, limits[key]) for key in keys)}."
        for whose, keys in sides.items()
        if keys
    )


def _limit(key: str, value: Any) -> str:
    return _LIMITS[key].format(len(value) if isinstance(value, list) else _LIMIT_VALUES.get(value, value))


def check_lines(check: CheckReply) -> list[str]:
    """What goes under a check's heading. The details of a pass are left to the JSON and the page."""
    source = f"[{check['clause']}; {check['mark']}]"
    if check["status"] == "pass":
        return [check["evidence"], source]
    about = " ".join(filter(None, [source, check["note"], limits_line(check)]))
    step = [f"Next: {check['next_step']}"] if check["next_step"] else []
    return [check["evidence"], *(f"- {detail}" for detail in check["details"]), *step, about]


def returns_by_wager(reply: ComplianceReply) -> list[list[ReturnReply]]:
    """For each rules version and wager. The first row of each is all of its play."""
    return [list(rows) for _, rows in groupby(reply["returns"], itemgetter("rules_hash", "game"))]


def plotted_returns(result: Compliance) -> list[list[Return]]:
    """In the same groups, with the running totals that a plot needs."""
    return [list(rows) for _, rows in groupby(result.returns, attrgetter("rules_hash", "wager"))]


def theory_line(row: ReturnReply) -> str:
    when = {MAIN: "against the best play at the least Ante", JACKPOT: "with the meter at its reset"}
    return (
        f"Theoretical return: {row['theoretical_return']:.2%} per unit wagered, "
        f"{when.get(row['game'], 'at the least stake')}."
    )


def return_cells(row: ReturnReply) -> tuple[str, ...]:
    """Under RETURN_HEADINGS."""
    actual, expected, low, high = (
        f"{share:.2%}" for share in (row["actual_return"], row["expected_return"], *row["band"])
    )
    band = "" if row["status"] == "too_few" else f"{low} to {high}"
    wagered = f"{row['wagered']} {row['currency']}"
    return row["part"], f"{row['rounds']:,}", wagered, actual, expected, band, _RESULTS[row["status"]]


def return_plot(rows: list[Return]) -> Markup:
    """As SVG, for one group of `plotted_returns`. It is empty if there were too few rounds to judge."""
    if all(row.status == "too_few" for row in rows):
        return Markup()
    from housebook.present.compliance.return_plot import plot  # only a page needs matplotlib

    return plot(rows)


def _prose(text: str) -> Markup:
    return pages.with_code(printable(worded(text, _ON_PAPER)))


def page(result: Compliance) -> str:
    reply = compliance_json(result)
    return pages.render(
        "compliance.html",
        result=reply,
        description=result.profile.description,
        facts=facts(reply),
        statuses=STATUSES,
        games=list(zip(returns_by_wager(reply), map(return_plot, plotted_returns(result)), strict=True)),
        headings=RETURN_HEADINGS,
        cells=return_cells,
        theory_line=theory_line,
        limits_line=limits_line,
        sign_off_line=partial(sign_off_line, calendar=Calendar(result.timezone)),
        printable=printable,
        label=status_label,
        prose=_prose,
        basis=RETURN_BASIS,
        scope=SCOPE,
        marks=MARKS,
    )
