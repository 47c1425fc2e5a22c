"""Pages from the templates in present/templates. Every value is escaped unless it is marked as markup."""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape


@cache
def environment() -> Environment:
    return Environment(
        loader=PackageLoader("housebook.present"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def with_code(text: str) -> Markup:
    """Our own prose, in which a command between backticks is set as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def render(template: str, /, **values: object) -> str:
    return environment().get_template(template).render(values)
