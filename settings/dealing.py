"""The key `dealt`, for the games that can be dealt by hand."""

from housebook.engine.rules import Dealing
from housebook.settings.builder import RulesBuilder
from housebook.settings.schema import Schema

SCHEMA: Schema = {
    "description": "Caribbean and banked: with by_hand the cards are physical, and rounds are recorded.",
    "x-hint": "From seed, Housebook deals. By hand, a dealer deals real cards.",
    "type": "string",
    "enum": ["from_seed", "by_hand"],
    "default": "from_seed",
}


def build(builder: RulesBuilder) -> Dealing:
    return "by_hand" if builder.value("dealt") == "by_hand" else None


def written(dealt: Dealing) -> dict[str, str]:
    """Nothing for a seeded table, so that release 1.0 still reads its file."""
    return {"dealt": dealt} if dealt else {}
