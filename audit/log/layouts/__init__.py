"""Each layout of a log's tables and views, as a file of literal SQL. A released one never changes."""

from functools import cache
from importlib.resources import files


@cache
def layout_scripts() -> dict[int, str]:
    """Literal SQL, because text that a library generates may differ in its next version."""
    scripts = [file for file in files(__package__).iterdir() if file.name.endswith(".sql")]
    return {int(file.name.removesuffix(".sql")): file.read_text(encoding="utf-8") for file in scripts}


def newest_layout() -> int:
    return max(layout_scripts())
