"""Next steps that a message can suggest. Each front end words them in its own terms."""

from collections.abc import Mapping
from enum import Enum
from typing import Self


class Hint(Enum):
    """Each value is the command line's wording."""

    VERIFY = "Run `housebook verify`."
    VERIFY_TO_SEE_ALL = "Run `housebook verify` to see all of the damage."
    VERIFY_LISTS_FINDINGS = "`housebook verify` lists every finding."
    VERIFY_CHECKS_METER = "`housebook verify` checks it."
    LIST_CHANGES = "See `housebook change list`."
    REPORT_EVENTS = "`housebook report events --chain` covers every log."
    LIST_TOKENS = "See `housebook token list`."
    LIST_RULES = "`housebook rules list` shows what is shipped."
    PROPOSE_CHANGE = "See `housebook change propose`."
    FIND_ROUND = "Try `housebook rounds find`."
    REPLAY_ROUND = "See `housebook replay {round}`."
    REPORT_VOIDS = "`housebook report voids` gives the reasons."
    AWAIT_ANALYSIS = "To work it out, run `housebook analyze` on the rules, or `housebook change show --wait`"
    ANALYZE_ANTE = "For a closer figure, run `housebook analyze` with --ante {ante}"
    UPGRADE_LOG = "Run `housebook upgrade` on it first."
    SIGN_IN = "Say who you are with --user, or set HOUSEBOOK_TOKEN."
    ENROL = "Run `housebook second-factor enrol`."
    CHOOSE_FOR_TOKENS = "Say which with --tokens keep or --tokens revoke."
    GIVE_CURRENCY = "Give it with --currency."
    GIVE_ORIGIN = "Choose one with --origin."
    READ_CHAIN = "`housebook rounds find --chain` shows its log, which --origin then names."
    GIVE_EACH_LOG = "Give each log with --db, and leave out --later."
    CHECK_A_COPY = "To check a copy, leave out --user."
    GIVE_OFFSET = "Write {first} or {second}."
    GIVE_KEY = "Give --key, with a copy obtained elsewhere."
    GIVE_ANCHORS = "Give --key and --checkpoint, kept elsewhere."
    WITHOUT_CHECKPOINT = "Without --checkpoint"
    KEY_OPTION = " (--key)"
    CHECKPOINT_OPTION = " (--checkpoint)"
    FINDING_CODE = " ({code})"
    SEE_JSON = ": see --json"
    KEY_FORM = "as `housebook key` prints it"
    PUBLIC_KEY = "which `housebook key` prints"
    CHECKPOINT_FORM = "Use what `housebook checkpoint` printed."
    SHEET_DECIMAL_MARK = "Say which with --decimal-mark point or comma."
    SHEET_DATES = "Say which with --dates day-first or month-first."
    SHEET_LANGUAGE = "Choose it with --lang."
    SHEET_HEADINGS = "Map a heading with --column, as in --column net=Result."
    SHEET_CURRENCY = "If the table plays in that currency, give --rules that are in it."
    SHEET_SKIP = "To leave it as it is recorded and go on, give --skip-differing."
    SHEET_DAILY_NUMBERS = "If the table's numbers start again each day, give --daily-numbers."
    SHEET_TABLE = "Give the sheet's name for the table with --sheet-table."


class Hinted(str):
    """A message with hints in it. As a string it has the command line's wording.

    An f-string would drop the hints, so join messages with `Hinted(first, second)`.
    """

    parts: tuple[str | Hint, ...]
    values: dict[str, str]

    def __new__(cls, *parts: str | Hint, **values: str) -> Self:
        flat: list[str | Hint] = []
        for part in parts:
            flat += part.parts if isinstance(part, Hinted) else [part]
            values |= part.values if isinstance(part, Hinted) else {}
        message = super().__new__(cls, _joined(tuple(flat), values, {}))
        message.parts, message.values = tuple(flat), values
        return message


def worded(message: str, wording: Mapping[Hint, str]) -> str:
    """The message with a front end's own words for its hints."""
    return (
        _joined(message.parts, message.values, wording).rstrip() if isinstance(message, Hinted) else message
    )


def _joined(parts: tuple[str | Hint, ...], values: Mapping[str, str], wording: Mapping[Hint, str]) -> str:
    return "".join(
        wording.get(part, part.value).format_map(values) if isinstance(part, Hint) else part for part in parts
    )
