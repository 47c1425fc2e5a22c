"""A search for rounds, read from the facts as people type them."""

from typing import Literal

from housebook.audit.disputes.search import Query
from housebook.audit.log.times import Calendar
from housebook.engine.errors import Refusal
from housebook.engine.ranking import CATEGORIES, Category
from housebook.engine.round import Outcome
from housebook.present.disputes.typed_times import read_times
from housebook.settings import spellings

OUTCOMES: dict[Outcome | Literal["open"], tuple[str, ...]] = {  # each with its other spellings
    "win": ("won", "wins"),
    "lose": ("lost", "loss", "loses"),
    "push": ("pushed", "tie", "tied", "draw", "standoff"),
    "fold": ("folded", "folds"),
    "no_game": ("noqualify", "notqualified"),
    "void": ("voided", "voids"),
    "open": (),
}


def read_query(
    calendar: Calendar,
    *,
    player: str | None = None,
    table: str | None = None,
    number: str | None = None,
    start: str | None = None,
    end: str | None = None,
    day: str | None = None,
    weekday: str | None = None,
    hand: str | None = None,
    outcome: str | None = None,
) -> Query:
    """Each fact as it was typed, or None. Times are in the operator's zone unless they name one."""
    period, window = read_times(calendar, start, end, day, weekday)
    return Query(
        player=player,
        table=None if table is None else table.strip().lower(),
        number=number,
        period=period,
        window=window,
        hand=None if hand is None else _category(hand.strip()),
        outcome=None if outcome is None else _outcome(outcome.strip()),
    )


def _category(text: str) -> Category:
    if category := spellings.category(text):
        return category
    raise Refusal("bad_hand", f"{text[:40]!r} is not a hand. The hands are {', '.join(CATEGORIES)}.")


def _outcome(text: str) -> Outcome | Literal["open"]:
    for outcome, others in OUTCOMES.items():
        if spellings.bare(text) in (spellings.bare(outcome), *others):
            return outcome
    raise Refusal("bad_outcome", f"{text[:40]!r} is not an outcome. The outcomes are {', '.join(OUTCOMES)}.")
