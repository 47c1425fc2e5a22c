"""A message carries its hint as data, and each front end words it."""

import pickle
import re

import pytest

from housebook import Refusal
from housebook.engine.errors import at_place, message_of
from housebook.engine.hints import Hint, Hinted, worded
from housebook.server.console.wording import plain
from housebook.server.wording import IN_API, IN_CONSOLE
from support import source
from support.service import refusal

LAYERS = ("rules", "audit", "analysis", "compliance", "floor", "games", "present", "reports", "settings")
# What only a command runs, or what stops the service before it can answer.
FOR_A_TERMINAL = re.compile(
    r"standalone|verification.(cluster|tasks)|compliance.(digest|pack)|office.rollover|maths.rng"
    r"|floor.(autoplay|head_copy|keys|locks|mirror|retirement|rollover|sample|shifts)"
)
A_FLAG = r"(^|[ (])--[a-z]"


def test_no_message_that_a_page_can_show_names_a_flag():
    shown = {name: tree for name, tree in source.trees(*LAYERS).items() if not FOR_A_TERMINAL.search(name)}
    texts = [(name, text) for name, tree in shown.items() for text in source.strings_in(tree)]
    assert [it for it in texts if re.search(A_FLAG, re.sub("`[^`]*`", "", it[1]))] == []


@pytest.mark.parametrize("hint", Hint)
def test_the_console_has_its_own_words_for_every_hint(hint):
    assert not re.search(A_FLAG, IN_CONSOLE[hint])


def test_a_hint_outlasts_a_place_before_it_and_the_way_to_another_process():
    said = Hinted("In doubt. ", Hint.REPLAY_ROUND, round="main-7")
    refused = pickle.loads(pickle.dumps(at_place("a.db", Refusal("in_doubt", said))))
    assert (type(refused.message), refused.message) == (str, "a.db: In doubt. See `housebook replay main-7`.")
    assert worded(message_of(refused), IN_API) == "a.db: In doubt. See `GET /api/v1/rounds/main-7`."
    assert plain(refused) == "a.db: In doubt."


def test_a_users_text_that_looks_like_a_hint_is_left_alone():
    typed = "See --key {round}. Run housebook verify."
    assert worded(Hinted(f"{typed} ", Hint.LIST_CHANGES), IN_CONSOLE) == typed


def test_the_api_names_its_own_routes_and_keys(served):
    manager = served.api("manager1")
    for path, hint in (("/changes/C99", "/api/v1/changes"), ("/rounds/main-99", "/api/v1/rounds")):
        reply = manager.get(path)
        assert refusal(reply)[0] == 404 and f"`GET {hint}`" in reply.text and "housebook" not in reply.text
    routes = {
        f"{method} {route.path}" for route in served.app.routes for method in getattr(route, "methods", ())
    }
    named = [route for text in IN_API.values() for route in re.findall(r"`(\w+ /api/[^`?]*)", text)]
    assert named and set(named) <= routes
