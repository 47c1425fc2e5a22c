"""The service rewords messages of the layers below by pattern, so a change there must not pass unseen."""

import ast
import re
from functools import cache
from pathlib import Path

import pytest
import yaml

from housebook.server.wording import IN_API, IN_CONSOLE, IN_REPLAY, reworded
from support.service import refusal

ROOT = Path(__file__).parents[2]
LAYERS = ("rules", "audit", "analysis", "compliance", "floor", "present")
# What only a command runs, or what stops the service before it can answer.
FOR_A_TERMINAL = re.compile(
    r"audit/(standalone/|verification/(cluster|tasks))|compliance/digest|present/(office/custody|compliance/pack)"
    r"|floor/(autoplay|keys|rollover|sample|shifts)"
)


def strings_in(node):
    """Without docstrings, and with a word in place of each value of an f-string."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "x" for part in node.values)
    elif isinstance(node, ast.Constant):
        yield str(node.value)
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        for child in ast.iter_child_nodes(node):
            yield from strings_in(child)


@cache
def messages():
    found = []
    for file in (file for layer in LAYERS for file in (ROOT / layer).rglob("*.py")):
        source = file.read_text()
        if re.search("`housebook|--[a-z]|go back|request id", source):
            found += [(str(file.relative_to(ROOT)), text) for text in strings_in(ast.parse(source))]
    for file in (ROOT / "compliance" / "profiles").glob("*.yaml"):
        profile = yaml.load(file.read_text(), yaml.BaseLoader)
        found += [(file.name, check["how"]) for check in profile["manual"].values()]
    return found


@pytest.mark.parametrize("wording", [IN_API, IN_CONSOLE, IN_REPLAY], ids=["api", "console", "replay"])
def test_each_pattern_still_matches_a_message(wording):
    texts = [f"A sentence.{text}" if text.startswith(" ") else text for _, text in messages()]
    for pattern, instead in wording.items():
        before, texts = texts, [reworded(text, {pattern: instead}) for text in texts]
        assert texts != before, pattern


def test_no_message_that_a_page_can_show_names_a_flag():
    shown = [(file, text) for file, text in messages() if not FOR_A_TERMINAL.match(file)]
    left = [(file, reworded(text, IN_REPLAY | IN_CONSOLE)) for file, text in shown]
    assert [it for it in left if re.search(r"[ (]--[a-z]", re.sub("`[^`]*`", "", it[1]))] == []


def test_the_api_names_its_own_routes_and_keys(served):
    manager = served.api("manager1")
    for path, hint in (("/changes/C99", "/api/v1/changes"), ("/rounds/main-99", "/api/v1/rounds")):
        reply = manager.get(path)
        assert refusal(reply)[0] == 404 and f"`GET {hint}`" in reply.text and "housebook" not in reply.text
    routes = {
        f"{method} {route.path}" for route in served.app.routes for method in getattr(route, "methods", ())
    }
    for _, text in messages():
        for named in re.findall(r"`(\w+ /api/[^`]*)`", reworded(text, IN_API)):
            assert named.replace("/x", "/{round}") in routes
