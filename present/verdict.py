"""What `verify` found, as lines for a person. A `Verdict` is its own reply."""

from collections.abc import Sequence

from housebook.audit.log.findings import Finding
from housebook.audit.verification.verdict import Verdict
from housebook.engine.hints import Hint, Hinted
from housebook.language.plurals import counted

MAX_CLOCK_WARNINGS_SHOWN = 5

_INCOMPLETE = [
    ({"log_missing"}, "At least one log is missing."),
    ({"link_not_checked", "successor_not_given"}, "Not every rollover could be checked."),
    ({"gap"}, "There is a gap between logs."),
]


def verdict_lines(verdict: Verdict) -> list[str]:
    """The first line is the answer. The rest say what it rests on."""
    answer = "verified" if verdict.ok else "NOT VERIFIED"
    counts = f"{counted(verdict.entries, 'entry', 'entries')}, {counted(verdict.rounds, 'round')}"
    name = verdict.log or "Keys and checkpoints"
    heading = f"{name}: {answer} ({counts})." if verdict.entries else f"{name}: {answer}."
    return [heading, *(f"  {line}" for line in detail_lines(verdict))]


def detail_lines(verdict: Verdict) -> list[str]:
    details = [f"Finding: {finding_line(finding)}" for finding in verdict.findings]
    details += _warnings(verdict.warnings)
    return [*details, *_about(verdict), *_anchors(verdict)] if verdict.origin else details


def summary_line(verdicts: Sequence[Verdict]) -> str:
    logs = [verdict for verdict in verdicts if verdict.log]
    passed, anchored = sum(log.ok for log in logs), sum(log.ok and log.anchored for log in logs)
    codes = {note.code for verdict in verdicts for note in (*verdict.findings, *verdict.warnings)}
    missing = "".join(f" {sentence}" for some, sentence in _INCOMPLETE if some & codes)
    rounds = counted(sum(log.rounds for log in logs if log.ok), "round")
    return f"{passed:,} of {len(logs):,} logs verified ({rounds}), {anchored:,} of them anchored.{missing}"


def finding_line(finding: Finding) -> str:
    places = [f"entry {finding.seq}"] if finding.seq is not None else []
    places += [f"round {finding.round}"] if finding.round else []
    return f"{finding.code}{' at ' if places else ''}{', '.join(places)}: {finding.message}"


def _warnings(warnings: Sequence[Finding]) -> list[str]:
    clock = [warning for warning in warnings if warning.code == "clock_stepped_back"]
    others = [warning for warning in warnings if warning.code != "clock_stepped_back"]
    lines = [f"Warning: {finding_line(warning)}" for warning in others + clock[:MAX_CLOCK_WARNINGS_SHOWN]]
    if len(clock) > MAX_CLOCK_WARNINGS_SHOWN:
        lines.append(Hinted("The clock stepped back more often than that", Hint.SEE_JSON, "."))
    return lines


def _about(verdict: Verdict) -> list[str]:
    lines = []
    if verdict.mode == "test":
        lines.append("This is a test log. It allows chosen seeds, automatic players and unapproved rules.")
    return [
        *lines,
        f"Origin: {verdict.origin}",
        *([f"Follows: {verdict.follows}"] if verdict.follows else []),
        f"Key fingerprint: {verdict.fingerprint}",
        *([f"Signed root: {verdict.root}"] if verdict.root else []),
        f"Shifts: {verdict.shifts:,}. Void rounds: {verdict.voids:,}. Open rounds: {verdict.open_rounds:,}. "
        f"Rounds whose shift key is not yet revealed: {verdict.unrevealed_rounds:,}.",
        *[
            f"Rounds dealt by hand: {verdict.recorded_rounds:,}. Their payouts are checked from their cards, "
            "which are the tables' word. Their shuffles are not proved."
        ]
        * bool(verdict.recorded_rounds),
    ]


def _anchors(verdict: Verdict) -> list[str]:
    lines = ["The key is the one that was given."] if verdict.key_checked else []
    if verdict.anchored_through:
        lines.append(f"Its key is vouched for by the anchored log {verdict.anchored_through}.")
    if covered := verdict.checkpoint_entries:
        lines.append(f"A checkpoint covers {covered:,} of the {verdict.entries:,} entries.")
    if verdict.witnessed_at:
        lines.append(
            f"The witnesses' quorum covers {verdict.witnessed_entries:,} of the {verdict.entries:,} entries, "
            f"as at {verdict.witnessed_at}."
        )
    if not verdict.ok:
        return lines
    if verdict.witnessed_at and not verdict.anchored:
        lines.append(Hinted("Nothing shows that this log's key is the casino's. ", Hint.GIVE_KEY))
    elif not verdict.anchored:
        lines.append(Hinted("This log is only consistent with itself. ", Hint.GIVE_ANCHORS))
    elif not (covered or verdict.witnessed_at):
        lines.append(
            Hinted(
                Hint.WITHOUT_CHECKPOINT, ", a tail cut off or a rewrite by the key's holder would not show."
            )
        )
    return lines
