"""`housebook rules`: list, write, check and compare house rules."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from housebook.cli import options
from housebook.cli.office import Office
from housebook.cli.office_options import command
from housebook.cli.output import emit, progress, say, say_lines, table
from housebook.present.rules.validation import rules_json, shipped_json, validation_json
from housebook.rules import loader, schemas

if TYPE_CHECKING:
    from housebook.audit.controls.history import InForce

_HISTORY = ("since", "change", "proposed_by", "approved_by", "reason")  # shown with a table's rules
_table = click.option("--table", "table_name", metavar="TABLE", help="Use this table's rules, from the log.")


@click.group()
def rules() -> None:
    """List, write, check and compare house rules.

    RULES is the name of a shipped variant, or the path of a YAML file.

    \b
    Example:
      housebook rules new vip-room --from caribbean-stud
      housebook rules validate vip-room.yaml
    """


@rules.command("list")
@options.as_json
def list_shipped(as_json: bool) -> None:
    """List the shipped variants and paytables.

    \b
    Example:
      housebook rules list
    """
    variants = shipped_json()
    if as_json:
        for variant in variants:
            emit(variant)
        return
    columns = ("name", "game", "seats", "paytable", "description")
    table(
        [name.title() for name in columns],
        ([row.get(name) for name in columns] for row in variants),
        right=["Seats"],
    )
    say()
    say(f"Paytables: {', '.join(loader.shipped_paytables())}")
    say("To copy one and edit it: housebook rules new NAME --from caribbean-stud")


@rules.command()
@click.argument("kind", type=click.Choice(["variant", "paytable"]), default="variant")
@options.as_json
def schema(kind: schemas.Kind, as_json: bool) -> None:
    """Print the JSON Schema of a variant or of a paytable, with which an editor completes keys.

    \b
    Example:
      housebook rules schema > variant.schema.json
      housebook rules schema paytable > paytable.schema.json
    """
    click.echo(json.dumps(schemas.schema(kind), indent=None if as_json else 2))


@rules.command()
@click.argument("name")
@click.option(
    "--from",
    "spec",
    metavar="RULES",
    default="caribbean-stud",
    show_default=True,
    help="The variant or paytable to copy.",
)
@options.as_json
def new(name: str, spec: str, as_json: bool) -> None:
    """Write NAME.yaml: a complete copy of a variant or a paytable, to edit. It never overwrites a file.

    \b
    Example:
      housebook rules new vip-room --from caribbean-exchange
    """
    from housebook.audit.log.files import write_whole

    path = Path(name if name.lower().endswith((".yaml", ".yml")) else f"{name}.yaml")
    name = path.name.rpartition(".")[0]
    write_whole(path, loader.copy_as(name, spec).encode(), replace=False)
    if as_json:
        emit({"file": str(path), "name": name})
    else:
        say(f"Wrote {path}. Edit it, then check it with `housebook rules validate`.")


@rules.command()
@command(optional=True)
@click.argument("spec", metavar="[RULES]", required=False)
@_table
@click.option("--at", metavar="TIME", help="With --table: the rules in force then, and not now.")
def show(office: Office, spec: str | None, table_name: str | None, at: str | None) -> None:
    """Show rules in full, with their hash. What it prints is a rule file that needs no other.

    \b
    Example:
      housebook rules show oasis
      housebook rules show --db casino.db --table main --at 2026-03-01T22:00Z
    """
    in_force = _in_force(office, table_name, at, files_given=spec is not None)
    shown = in_force.rules if in_force else loader.load(spec or "").rules
    history = {key: getattr(in_force, key) for key in _HISTORY} if in_force else {}
    reply = rules_json(shown)
    if office.as_json:
        emit({**reply, **history})
        return
    for key, value in {"hash": reply["hash"], **history}.items():
        if value is not None:
            say(f"# {key.replace('_', ' ')}: {value}")
    say_lines(reply["yaml"].splitlines())


@rules.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@options.as_json
def validate(files: tuple[str, ...], as_json: bool) -> None:
    """Check variants and paytables, and report every problem at its line.

    It also warns of what can be played but may not be meant, such as a game that favours the player.
    The exit status is 1 if there is a problem, and 0 if there are only warnings.

    \b
    Example:
      housebook rules validate vip-room.yaml vip.yaml
    """
    from housebook.rules.edge_checks import with_edge_warnings

    results = [loader.validate(file) for file in files]
    for reply in map(validation_json, map(with_edge_warnings, results)):
        if as_json:
            emit(reply)
            continue
        for problem in reply["problems"]:
            say(str(problem), colour="red")
        for warning in reply["warnings"]:
            say(f"{warning.file}:{warning.line}: warning: {warning.message}", colour="yellow")
        if not reply["ok"]:
            say(f"{reply['file']} is not valid.", bold=True)
        elif reply["hash"]:
            say(f"{reply['file']} is a valid variant. Its hash is {reply['hash']}", colour="green")
        else:
            say(f"{reply['file']} is a valid paytable.", colour="green")
    if not all(result.ok for result in results):
        raise click.exceptions.Exit(1)


@rules.command()
@command(optional=True)
@click.argument("first", metavar="RULES")
@click.argument("second", metavar="[RULES]", required=False)
@_table
def diff(office: Office, first: str, second: str | None, table_name: str | None) -> None:
    """Say what changes from the first rules to the second, and what that does to the house edge.

    With --table, it compares the table's rules as they are now with the RULES given.

    \b
    Example:
      housebook rules diff caribbean-stud vip-room.yaml
      housebook rules diff vip-room.yaml --db casino.db --table main
    """
    from housebook.present.rules.comparison import comparison_json, comparison_lines
    from housebook.rules.costs import compare_rules

    in_force = _in_force(office, table_name, None, files_given=second is not None)
    before = in_force.rules if in_force else loader.load(first).rules
    after = loader.load(first if second is None else second).rules
    with progress("Working out the house edge") as advance:
        reply = comparison_json(compare_rules(before, after, quick=False, progress=advance))
    if office.as_json:
        emit(reply)
        return
    say_lines(comparison_lines(reply))


def _in_force(
    office: Office, table_name: str | None, at: str | None, *, files_given: bool
) -> "InForce | None":
    """The table's rules, where they take the place of a RULES argument."""
    sources = map(click.get_current_context().get_parameter_source, ("db", "url"))
    if files_given:
        if ParameterSource.COMMANDLINE in sources or table_name is not None or at is not None:
            raise click.UsageError("A table's rules take the place of one RULES. Give one or the other.")
        return None
    if not office.has_log or table_name is None:
        raise click.UsageError("RULES is missing. Give it, or name a table's rules with --db and --table.")
    from housebook.server.operations.tables import table_rules

    held = office.run(table_rules, table_name, at)
    if not held.proved:
        unproved = (
            "Release 1.0 wrote to this test log. Only `housebook verify` shows that no rules are hidden."
        )
        say(f"Unproved: {unproved}", colour="yellow", err=True)
    return held
