"""The product's own modules and files, found through the installed package and not by their paths."""

import ast
import pkgutil
import shutil
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from housebook.compliance.digest import FOLDERS


def folders():
    """Each package's name and folder."""
    names = ("housebook", *(f"housebook.{folder}" for folder in FOLDERS))
    return {name: Path(import_module(name).__path__[0]) for name in names}


@cache
def modules():
    """Each module's name and syntax tree."""
    found = {}
    for name, folder in folders().items():
        for module in pkgutil.walk_packages([str(folder)], f"{name}."):
            found[module.name] = ast.parse(Path(find_spec(module.name).origin).read_bytes())
    return found


def trees(*prefixes):
    """Of the modules whose names, after `housebook.`, begin with one of these."""
    found = {name: tree for name, tree in modules().items() if name.partition(".")[2].startswith(prefixes)}
    assert all(any(f".{prefix}" in name for name in found) for prefix in prefixes), prefixes
    return found


def strings_in(node):
    """Without docstrings, and with an x in place of each value of an f-string."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "x" for part in node.values)
    elif isinstance(node, ast.Constant):
        yield str(node.value)
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        for child in ast.iter_child_nodes(node):
            yield from strings_in(child)


def copy_to(site):
    """The package as a wheel would lay it out, for PYTHONPATH."""
    for name, folder in folders().items():
        shutil.copytree(folder, site / name.replace(".", "/"), ignore=shutil.ignore_patterns("__pycache__"))
    return site
