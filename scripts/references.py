"""Write the generated pages under docs/reference/. A test fails when one is stale."""

import inspect
import json
from collections.abc import Iterator
from pathlib import Path

import click
import rule_reference

from housebook.audit.log.entries import KINDS, Entry
from housebook.audit.log.versions import schemas
from housebook.cli.main import main

FOLDER = Path(__file__).parents[1] / "docs" / "reference"


def commands(command: click.Command = main, parent: click.Context | None = None) -> Iterator[click.Context]:
    """Every command and group, parents first."""
    context = click.Context(command, parent, command.name, terminal_width=100, **command.context_settings)
    yield context
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            if found := command.get_command(context, name):
                yield from commands(found, context)


def command_page() -> str:
    lines = ["# Commands", "", "Made from `--help` by `scripts/references.py`."]
    for context in commands():
        depth = "##" if context.command_path.count(" ") < 2 else "###"
        lines += ["", f"{depth} {context.command_path}", "", "```text", context.get_help(), "```"]
    return "\n".join(lines) + "\n"


def entry_page() -> str:
    lines = [
        "# Kinds of entry",
        "",
        "Made from the entry types by `scripts/references.py`.",
        "[entries.schema.json](entries.schema.json) has the JSON Schema of each, and",
        "[the log's format](log-format.md) explains the fields that all share.",
        "A field in brackets is left out where it has its default.",
        "",
        "| Kind | Its own fields | Meaning |",
        "|---|---|---|",
    ]
    definitions = schemas()["$defs"]
    for kind, name in sorted(KINDS.items(), key=lambda pair: pair[1]):
        required = definitions[kind.__name__]["required"]
        own = [field for field in kind.__struct_fields__ if field not in Entry.__struct_fields__]
        fields = ", ".join(f"`{field}`" if field in required else f"[`{field}`]" for field in own)
        lines.append(f"| `{name}` | {fields} | {inspect.getdoc(kind)} |")
    return "\n".join(lines) + "\n"


def pages() -> dict[str, str]:
    return {
        "commands.md": command_page(),
        "entries.md": entry_page(),
        "entries.schema.json": json.dumps(schemas(), indent=1, sort_keys=True) + "\n",
        "rule-files.md": rule_reference.render(),
    }


if __name__ == "__main__":
    for name, text in pages().items():
        (FOLDER / name).write_text(text, encoding="utf-8")
