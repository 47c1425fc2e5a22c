"""The options of a reconciliation, and its findings."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from housebook.engine.errors import Refusal
from housebook.engine.notation import Language
from housebook.engine.round import Result
from housebook.engine.rules import Rules
from housebook.reconcile.dates import DateOrder

# The sheet could not be read at these. Every other code is something wrong with a round itself.
UNREADABLE = frozenset(
    {
        "ambiguous_amount",
        "ambiguous_date",
        "bad_amount",
        "bad_card",
        "bad_decision",
        "bad_header",
        "bad_id",
        "bad_row",
        "bad_time",
        "exchange_ambiguous",
        "meter_needed",
        "missing_value",
    }
)

DECIMAL_MARKS = {"point": ".", "comma": ","}


class ImportOptions(Struct, frozen=True):
    """Options for reading a spreadsheet."""

    language: Language = "en"  # of the cards
    columns: dict[str, str] = {}  # our name: the sheet's heading
    sheet: str | None = None  # by default, every sheet
    decimal_mark: str | None = None  # "." or ","
    dates: DateOrder | None = None
    reverse_signs: bool = False  # the nets are the house's


def mapped_columns(pairs: Sequence[str]) -> dict[str, str]:
    """`ImportOptions.columns`, from texts such as `net=Result`."""
    columns = {name.strip(): heading for name, _, heading in (pair.partition("=") for pair in pairs)}
    if len(columns) < len(pairs) or not all(columns.values()):
        raise Refusal("bad_column", "Give each column once with its heading, as in net=Result.")
    return columns


class Finding(Struct, gc=False):
    code: str
    message: str
    sheet: str | None
    row: int
    cell: str | None = None
    round: str | None = None
    table: str | None = None
    seat: str | None = None
    time: str | None = None
    recorded: int | None = None
    expected: int | None = None
    result: Result | None = None  # of a mispaid seat, as the rules settle it
    explanation: str | None = None  # in its place, where other seats change what is due
    rules: Rules | None = None  # if they are not the report's


class Report(Struct):
    name: str
    rules: Rules
    rounds: int = 0
    rows: int = 0  # one for each seat
    checked: int = 0  # rows that were settled, and compared with what they record
    expected: int = 0  # the players' net in those rows
    recorded: int = 0
    overpaid: int = 0  # to players
    underpaid: int = 0
    findings: list[Finding] = []
    notes: list[str] = []  # what was passed over

    def add(self, part: "Report") -> None:
        """Other rows of the same file, under other rules."""
        for count in ("rounds", "rows", "checked", "expected", "recorded", "overpaid", "underpaid"):
            setattr(self, count, getattr(self, count) + getattr(part, count))
        known = {(it.sheet, it.row, it.code) for it in self.findings}
        found = (it for it in part.findings if (it.sheet, it.row, it.code) not in known)
        self.add_findings([replace(it, rules=part.rules) for it in found])
        self.notes = list(dict.fromkeys(self.notes + part.notes))

    def add_findings(self, findings: list[Finding]) -> None:
        self.findings += findings
        sheets = {sheet: at for at, sheet in enumerate(dict.fromkeys(it.sheet for it in self.findings))}
        self.findings.sort(key=lambda finding: (sheets[finding.sheet], finding.row))

    @property
    def ok(self) -> bool:
        return self.checked > 0 and not self.findings

    @property
    def found_wrong(self) -> bool:
        """Whether a round is at fault, and not only the way that the sheet is written."""
        return any(finding.code not in UNREADABLE for finding in self.findings)
