"""The result of `comply`, as JSON, as lines for a terminal, and as a printable page."""

import re
from typing import Any

from markupsafe import Markup, escape

from housebook.audit.times import Calendar
from housebook.compliance.profile import Demand
from housebook.compliance.result import STATUSES, Check, Compliance, Return
from housebook.present import pages
from housebook.present.text import printable
from housebook.present.verdict import verdict_json

RETURN_HEADINGS = ("Group", "Rounds", "Wagered", "Actual", "Expected", "Band", "Result")
RETURN_BASIS = "Returns are per unit wagered. Expected: given the cards seen and the decisions made."
SCOPE = "This is evidence gathered from the log. It is no approval by a regulator or a lab."
MARKS = "Primary: from the regulator's own text. Secondary: from a summary. Own: no regulator's demand."

_RESULTS = {"within": "within", "high": "TOO HIGH", "low": "TOO LOW", "too_few": "too few rounds"}


def compliance_json(result: Compliance) -> dict[str, Any]:
    profile = result.profile
    return {
        "ok": result.ok,
        "profile": {"name": profile.name, "title": profile.title, "shipped": profile.shipped},
        "operator": result.operator,
        "version": result.version,
        "made": result.made,
        "period": {"from": result.period.start, "to": result.period.end},
        "rounds": result.rounds,
        "counts": {status: result.count(status) for status in STATUSES},
        "checks": [_check_json(check) for check in result.checks],
        "returns": [_return_json(row) for row in result.returns],
        "verify": verdict_json(result.verdict),
    }


def _check_json(check: Check) -> dict[str, Any]:
    demand, answer = check.demand, check.answer
    return {
        "id": demand.id,
        "status": answer.status,
        "evidence": answer.evidence,
        "details": answer.details,
        **{
            key: getattr(demand, key)
            for key in ("title", "clause", "mark", "asks", "note", "limits", "own_limits")
        },
    }


def _return_json(row: Return) -> dict[str, Any]:
    text = row.currency.text
    return {
        "rules_hash": row.rules_hash,
        "rules_name": row.rules_name,
        "game": row.game,
        "table": row.table,
        "stakes": list(map(text, row.stakes)) if row.stakes else None,
        "currency": row.currency.code,
        "rounds": row.rounds,
        "wagered": text(row.wagered),
        "returned": text(row.returned),
        "basis": "wagered",
        "actual_return": row.returned / row.wagered,
        "theoretical_return": row.theoretical,
        "expected_return": row.expected / row.wagered,
        "band": [limit / row.wagered for limit in row.band],
        "standard_deviation": row.standard_deviation / row.wagered,
        "p_value": row.p_value,
        "status": row.status,
        "furthest_round": row.furthest_round,
    }


def headline(result: Compliance) -> str:
    counts = ", ".join(f"{result.count(status)} {status}" for status in STATUSES)
    return f"{'No check failed' if result.ok else 'NOT OK'}: {counts}."


def facts(result: Compliance) -> list[tuple[str, str]]:
    shown, verdict, profile = Calendar(result.timezone).shown, result.verdict, result.profile
    start, end = result.period
    sides = [f"from {shown(start)}" if start else "", f"until {shown(end)}" if end else ""]
    mode = {"live": "live", "test": "A TEST LOG", None: "unknown"}[verdict.mode]
    known = [
        ("Profile", profile.title + ("" if profile.shipped else " (the operator's own file)")),
        ("Operator", result.operator or "unknown"),
        ("Log", f"{verdict.origin or verdict.log} ({mode})"),
        ("Key fingerprint", verdict.fingerprint),
        ("Period", " ".join(filter(None, sides)) or "the whole log"),
        ("Rounds", f"{result.rounds:,}" if result.rounds or not verdict.ok else "No Activity"),
        ("Made", f"{shown(result.made)}, by Housebook {result.version}"),
    ]
    return [(name, value) for name, value in known if value]


def limits_line(demand: Demand) -> str:
    """The limits that a check used, and whose they are."""
    sides = {
        "Limits from the profile": [key for key in demand.limits if key not in demand.own_limits],
        "Housebook's own limits, and no regulator's": demand.own_limits,
    }
    return " ".join(
        f"{whose}: {', '.join(f'{key} {_limit(demand.limits[key])}' for key in keys)}."
        for whose, keys in sides.items()
        if keys
    )


def _limit(value: object) -> str:
    return f"({len(value)} listed)" if isinstance(value, list) else str(value)


def check_lines(check: Check) -> list[str]:
    """What goes under a check's heading. The details of a pass are left to the JSON and the page."""
    demand, answer = check.demand, check.answer
    source = f"[{demand.clause}; {demand.mark}]"
    if answer.status == "pass":
        return [answer.evidence, source]
    about = " ".join(filter(None, [source, demand.note, limits_line(demand)]))
    return [answer.evidence, *(f"- {detail}" for detail in answer.details), about]


def returns_by_game(result: Compliance) -> dict[tuple[str, str], list[Return]]:
    """By rules hash and game. The first row of each is all of its play."""
    games: dict[tuple[str, str], list[Return]] = {}
    for row in result.returns:
        games.setdefault((row.rules_hash, row.game), []).append(row)
    return games


def theory_line(row: Return) -> str:
    when = {
        "main": "against the best play at the least Ante",
        "five_plus_one": "at the least stake",
        "jackpot": "with the meter at its reset",
    }
    return f"Theoretical return: {row.theoretical:.2%} per unit wagered, {when[row.game]}."


def return_cells(row: Return) -> tuple[str, ...]:
    """Under RETURN_HEADINGS."""
    actual, expected, low, high = (
        f"{amount / row.wagered:.2%}" for amount in (row.returned, row.expected, *row.band)
    )
    band = "" if row.status == "too_few" else f"{low} to {high}"
    wagered = row.currency.labelled(row.wagered)
    return row.part, f"{row.rounds:,}", wagered, actual, expected, band, _RESULTS[row.status]


def return_plot(rows: list[Return]) -> Markup:
    """As SVG, for one value of `returns_by_game`. It is empty if there were too few rounds to judge."""
    if all(row.status == "too_few" for row in rows):
        return Markup()
    from housebook.present.compliance.return_plot import plot  # only a page needs matplotlib

    return plot(rows)


def _prose(text: str) -> Markup:
    """A command between backticks is set as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(printable(text)))))


def page(result: Compliance) -> str:
    return pages.render(
        "compliance.html",
        result=result,
        facts=facts(result),
        statuses=STATUSES,
        games=[(rows, return_plot(rows)) for rows in returns_by_game(result).values()],
        headings=RETURN_HEADINGS,
        cells=return_cells,
        theory_line=theory_line,
        limits_line=limits_line,
        prose=_prose,
        basis=RETURN_BASIS,
        scope=SCOPE,
        marks=MARKS,
    )
