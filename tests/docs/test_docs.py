"""The manual is true: its commands run, its links lead somewhere, and its references are fresh."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import references

ROOT = Path(__file__).parents[2]
PAGES = {
    str(page.relative_to(ROOT)): page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))
}
TEXTS = {name: page.read_text(encoding="utf-8") for name, page in PAGES.items()}


def commands_of(text):
    """A page's `sh` blocks, after those of the page that it says it goes on from."""
    before = re.search(r"go\s+on\s+from\s+\[[^]]+\]\((?:\.\./)?([\w-]+\.md)\)", text)
    own = "\n".join(re.findall(r"^```sh\n(.*?)^```$", text, re.M | re.S))
    return commands_of(TEXTS[f"docs/{before[1]}"]) + own if before else own


SCRIPTS = {name: commands_of(text) for name, text in TEXTS.items()}
# A page that another goes on from is run as the start of that one.
LONGEST = [
    name
    for name, script in SCRIPTS.items()
    if not any(other != script and other.startswith(script) for other in SCRIPTS.values())
]
# Each command is a new process, so the quick run takes only these pages.
GUIDES = ("README", "operators", "integrators", "auditors", "players", "banked-games")


def shell(script, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        ["bash", "-exc", script],
        cwd=folder,
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=() if PAGES[name].stem in GUIDES else pytest.mark.slow) for name in LONGEST],
)
def test_a_pages_commands_run_in_order_in_an_empty_folder(name, tmp_path):
    for tool, works in (
        ("jq", "jq -n 1"),
        ("curl", "curl -V"),
        ("unzip", "unzip -v"),
        ("date -d", "date -d yesterday"),
    ):
        if f"{tool} " in SCRIPTS[name] and not os.environ.get("CI") and shell(works, tmp_path).returncode:
            pytest.skip(f"the page uses `{tool}`, which this machine lacks")
    done = shell(SCRIPTS[name], tmp_path)
    assert done.returncode == 0, done.stdout[-1500:] + done.stderr[-1500:]


def test_a_wrong_command_would_fail_its_page(tmp_path):
    assert shell("housebook no-such-command\ntrue", tmp_path).returncode == 2


def anchors(text):
    titles = re.findall(r"^#+ (.*)$", re.sub(r"^```.*?^```$", "", text, flags=re.M | re.S), re.M)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("name", PAGES)
def test_each_link_leads_somewhere(name):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", TEXTS[name]):
        linked = PAGES[name].parent / target if target else PAGES[name]
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked.read_text(encoding="utf-8")), f"{target}#{anchor}"


def test_the_readme_leads_to_the_index_and_that_to_every_page():
    assert "](docs/README.md)" in TEXTS["README.md"]
    pages = [name.removeprefix("docs/") for name in PAGES if not name.endswith("README.md")]
    assert [name for name in pages if f"]({name})" not in TEXTS["docs/README.md"]] == []


def test_one_page_sets_up_a_live_log():
    assert [name for name, text in TEXTS.items() if re.search(r"^housebook init .*--admin", text, re.M)] == [
        "docs/setup.md"
    ]


def test_the_references_are_fresh():
    stale = [
        name
        for name, text in references.pages().items()
        if (references.FOLDER / name).read_text(encoding="utf-8") != text
    ]
    assert not stale, "run .venv/bin/python scripts/references.py"


def test_every_command_has_an_example_and_json():
    for context in references.commands():
        text = context.get_help()
        assert "Example:" in text, context.command_path
        assert "--json" in text or "Commands:" in text, context.command_path
