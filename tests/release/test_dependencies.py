"""Each dependency is used, locked, and under a licence that suits a commercial operator."""

import ast
import re
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from support import source

ROOT = Path(__file__).parents[2]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
PROJECT = SETTINGS["project"]
RUNTIME = [
    Requirement(line) for line in PROJECT["dependencies"] + PROJECT["optional-dependencies"]["cluster"]
]
NEVER_IMPORTED = {
    "distributed": "it is an extra, so `verify --scheduler` loads it by name",
    "python-multipart": "Starlette parses uploads with it",
}
PERMISSIVE = re.compile(
    r"MIT|BSD|Apache|ISC|PSF|Python Software Foundation|Zlib|CC0|HPND|Unlicense|Public Domain|"
    r"MPL-2|Mozilla Public License 2"
)


def imported():
    modules = set()
    for folder in source.folders().values():
        for file in folder.rglob("*.py"):
            for node in ast.walk(ast.parse(file.read_bytes())):
                if isinstance(node, (ast.Import, ast.ImportFrom)):
                    names = (
                        [alias.name for alias in node.names]
                        if isinstance(node, ast.Import)
                        else [node.module]
                    )
                    modules |= {name.partition(".")[0] for name in names}
    owners = metadata.packages_distributions()
    return {canonicalize_name(owners[name][0]) for name in modules - sys.stdlib_module_names - {"housebook"}}


def with_all_that_they_need(requirements):
    found, waiting = set(), list(requirements)
    while waiting:
        requirement = waiting.pop()
        if (name := canonicalize_name(requirement.name)) not in found:
            found.add(name)
            for needed in map(Requirement, metadata.requires(name) or ()):
                extras = requirement.extras or {""}
                if not needed.marker or any(needed.marker.evaluate({"extra": extra}) for extra in extras):
                    waiting.append(needed)
    return found


def licence(name):
    fields = metadata.metadata(name)
    classifiers = [line for line in fields.get_all("Classifier", ()) if line.startswith("License ::")]
    return fields.get("License-Expression") or " ".join(classifiers) or fields.get("License", "")[:80]


def suits(text):
    return bool(PERMISSIVE.search(text)) and not re.search("GPL|General Public|SSPL|BUSL|NonCommercial", text)


def test_what_is_declared_is_what_is_imported():
    assert {canonicalize_name(needed.name) for needed in RUNTIME} - NEVER_IMPORTED.keys() == imported()


def test_everything_that_an_operator_installs_has_a_permissive_licence():
    names = with_all_that_they_need(RUNTIME)
    assert len(names) > len(RUNTIME)
    assert {name: licence(name) for name in names if not suits(licence(name))} == {}


@pytest.mark.parametrize("text", ["GPL-3.0-or-later", "MIT AND LGPL-2.1", "Proprietary", ""])
def test_a_copyleft_or_unknown_licence_would_be_noticed(text):
    assert not suits(text)


def test_the_lock_holds_each_dependency_within_its_range():
    lines = map(Requirement, (ROOT / "requirements.lock").read_text(encoding="utf-8").splitlines())
    locked = {
        pin.name: next(iter(pin.specifier)).version
        for pin in lines
        if not pin.marker or pin.marker.evaluate()
    }
    extras = [Requirement(line) for lines in PROJECT["optional-dependencies"].values() for line in lines]
    for needed in (*RUNTIME, *extras):
        assert needed.name == "housebook" or locked[canonicalize_name(needed.name)] in needed.specifier
