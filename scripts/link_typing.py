"""Lay links under .venv/typing in the shape of the installed package, for checkers and editors."""

import shutil
import tomllib
from pathlib import Path

root = Path(__file__).resolve().parent.parent
folders = tomllib.loads((root / "pyproject.toml").read_text())["tool"]["setuptools"]["package-dir"]
package = root / ".venv/typing/housebook"
shutil.rmtree(package, ignore_errors=True)
package.mkdir(parents=True)
own = root / folders.pop("housebook")
for source in [*own.glob("*.py"), own / "py.typed", *(root / folder for folder in folders.values())]:
    (package / source.name).symlink_to(source)
