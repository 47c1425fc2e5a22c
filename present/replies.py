"""What replies have in common.

Each reply is declared once, as a type beside the function that builds it. mypy holds that function to
it, a command prints from it, a route returns it, and OpenAPI describes it.
"""

from typing import Annotated, Any, Generic, Literal, NotRequired, TypedDict, TypeVar

import msgspec
from msgspec import Meta

from housebook.engine.hints import Hinted
from housebook.games.table import all_actions, all_side_bets, all_wagers
from housebook.settings.problems import Problem

T = TypeVar("T")

AmountText = Annotated[str, Meta(description="A decimal string, never a number.", examples=["5.00"])]
RoundStatus = Literal["open", "settled", "void"]
ActionText = Annotated[str, Meta(extra_json_schema={"enum": all_actions()})]
_OWN_NAME = {"type": "string", "description": "A name that the table's rules give."}
WagerText = Annotated[str, Meta(extra_json_schema={"anyOf": [{"enum": all_wagers()}, _OWN_NAME]})]
SIDE_BET_NAMES: dict[str, Any] = {"propertyNames": {"anyOf": [{"enum": all_side_bets()}, _OWN_NAME]}}
SideBetStakes = Annotated[dict[str, AmountText], Meta(extra_json_schema=SIDE_BET_NAMES)]


class PageReply(TypedDict, Generic[T]):
    items: list[T]
    next: Annotated[
        str | None, Meta(description="Send it as `after` for the following page. Null on the last one.")
    ]


class SidesReply(TypedDict, Generic[T]):
    before: T
    after: T


class ErrorDetail(TypedDict):
    code: Annotated[str, Meta(description="Stable, for programs.")]
    message: Annotated[str, Meta(description="For people. Its wording may change.")]
    problems: NotRequired[
        Annotated[list[Problem], Meta(description="With `invalid_rules`: each problem at its line.")]
    ]


class ErrorReply(TypedDict):
    error: ErrorDetail


def as_plain(reply: object) -> dict[str, Any]:
    """With nothing in it but JSON's own kinds of value."""
    plain: dict[str, Any] = msgspec.to_builtins(reply, enc_hook=_text)
    return plain


def _text(value: object) -> str:
    if not isinstance(value, Hinted):
        raise NotImplementedError(f"a reply cannot hold {type(value).__name__}")
    return str(value)


encode_reply = msgspec.json.Encoder(enc_hook=_text).encode
