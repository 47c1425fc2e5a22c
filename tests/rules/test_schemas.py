"""The published schemas, used as an editor uses them: on what an ordinary YAML parser reads."""

import pytest
import yaml
from jsonschema import Draft202012Validator

from housebook.engine import cards, playable
from housebook.rules import schemas
from housebook.rules.finding import find
from housebook.rules.loader import as_yaml, load, shipped_paytables, shipped_variants
from housebook.settings.schema import walk
from support.rule_files import PAYTABLE, in_place, variant


def accepts(kind, text):
    return Draft202012Validator(schemas.schema(kind)).is_valid(yaml.safe_load(text))


@pytest.mark.parametrize("kind", ["variant", "paytable"])
def test_a_schema_is_valid_complete_in_itself_and_describes_every_key(kind):
    Draft202012Validator.check_schema(schemas.schema(kind))
    assert ".schema.json" not in str(schemas.schema(kind))
    assert [keys for keys, part in walk(schemas.schema(kind)) if not part.get("description")] == []


@pytest.mark.parametrize("name", shipped_variants())
def test_an_editor_accepts_a_shipped_variant_and_its_full_form(name):
    assert accepts("variant", find(name, "variant").content)
    assert accepts("variant", as_yaml(load(name).rules))


def test_an_editor_accepts_paytables_in_their_usual_spellings():
    assert all(accepts("paytable", find(name, "paytable").content) for name in shipped_paytables())
    table = (
        "name: x\nodds: win_first\npays: {Royal Flush: 200:1, flush: 201 for 1, pair: 1.5, ace_king: '1 : 1'}"
    )
    assert accepts("paytable", table)
    assert accepts("variant", variant(in_place(table) + "deck: {wild_ranks: [2, T]}\nmax_payout: null"))


@pytest.mark.parametrize(
    "lines",
    [
        "seat: 2",
        "seats: 8",
        "ante: {min: five}",
        "ante: {min: 0}",
        "exchange: {fees: {6: 1}}",
        "exchange: off",
    ],
)
def test_an_editor_marks_a_slip(lines):
    assert not accepts("variant", variant(lines))


def test_an_editor_marks_an_unknown_hand():
    assert not accepts("paytable", PAYTABLE.replace("full_house", "ful_house"))


def test_the_schemas_ranges_are_the_engines():
    most = {
        ".".join(keys): part["maximum"] for keys, part in walk(schemas.schema("variant")) if "maximum" in part
    }
    assert {key: limit for key, limit in most.items() if not key.startswith("side_bets.")} == {
        "seats": playable.MAX_SEATS,
        "deck.decks": cards.MAX_DECKS,
        "deck.jokers": cards.MAX_JOKERS,
        "timeout.seconds": playable.MAX_SECONDS,
        "bet_multiple": playable.MAX_MULTIPLE,
        "call_multiple": playable.MAX_MULTIPLE,
        "cards": 7,
        "cards.seat": 3,
        "cards.dealer": 3,
        "cards.board": 5,
        "streets.N.board": 5,
        "wagers.NAME.stake": playable.MAX_MULTIPLE,
    }
