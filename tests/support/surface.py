"""The public surface as lines of text. `python tests/support/surface.py` adds any new ones to the listing."""

import ast
import inspect
import json
import re
import shlex
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import click
import pyotp
from click.testing import CliRunner

import housebook
from housebook.cli.main import main
from housebook.floor.floor import Floor
from housebook.rules import loader, schemas
from housebook.server import api
from housebook.server.api.description import describe
from housebook.server.errors import CODES

sys.path.insert(0, str(Path(__file__).parents[1]))
from functools import partial

from housebook.settings.schema import walk
from support import source
from support.service import ServerProcess

RELEASED = Path(__file__).parents[1] / "released"
LISTING = RELEASED / "surface.txt"

NO_KEYS_OF_THEIR_OWN = {"rules schema", "rng dump", "serve"}
REQUIRED = ", required"
WHY = "--reason Why"
# Every command, on frozen files, and so that its lists are not empty.
SCENARIO = f"""
demo
rules list
rules new copy
rules show caribbean-stud-progressive
rules show --db casino.db --table cards
rules validate faulty.yaml
rules diff caribbean-stud caribbean-stud-5plus1
analyze caribbean-stud-progressive
analyze three-card-poker
hand rank AsKsQsJsTs
hand compare AsKsQsJsTs 2c2d3c3d4c --pot 10
settle --rules caribbean-stud --ante 10 --player JsJh4d4c9s --dealer 3s3hKd8c2d
play --db played.db --rules oasis --rounds 2 --seed surface
replay --db casino.db main-1 main-2
play --db played.db --table pit --rules casino-holdem --rounds 3 --strategy always-bet --seed surface
replay --db played.db pit-1 pit-2 pit-3
verify --db casino.db --key next.pub
key --db casino.db
checkpoint --db casino.db
rounds find --db casino.db --table main
dispute statement --db casino.db main-1 --seat 1 -o statement.html
dispute export --db casino.db main-1 -o exported.json
dispute check dispute.json --key next.pub
dispute checker -o checker.py
reconcile --rules caribbean-stud night.csv
comply --db variants.db --profile gli-19
report performance --db variants.db
report changes --db casino.db
report events --db casino.db
report jackpots --db casino.db
report voids --db casino.db
digest --db variants.db --against digest.json
rng test --rounds 3000 --seed x
init --db new.db --operator Casino --timezone UTC --admin admin
user add newcomer --role dealer --user admin
user assign newcomer --table main --user admin
user password newcomer --user admin
user disable newcomer --user admin
user list
token list
token revoke TOKEN --user admin
token create dealer --user admin
comply --profile malta --user auditor
check sign-off 1 rng_review --note Done --user auditor
verify --key next.pub --user auditor
check acknowledge 3 {WHY} --user manager1
check list
check show 1
check pack 1 -o kept.zip
rounds void main-1 {WHY} --user manager1
rounds adjust main-1 --seat 1 --amount 5 {WHY} --user auditor
rounds correct pit-1010 --seat 1 --cards "Js Jh Jd 4c 9s" {WHY} --db housebook-demo/demo.db
change reject A1 --user manager1
change propose showdown-five --table cards {WHY} --user manager1
change approve C2 --user manager2
change propose showdown-seven --table cards {WHY} --user manager1
change show C3
change approve C3 --user manager2
change rollback --table cards --user manager1
change cancel C4 --user manager1
change list
meter open spare --amount 900 --currency USD {WHY} --user manager1
change approve A2 --user manager2
meter correct spare --amount 5 {WHY} --user manager1
meter move spare --to grand {WHY} --user manager1
meter list
table suspend main {WHY} --user manager1
table resume main {WHY} --user manager1
table close main {WHY} --user manager1
table list --db casino.db
table history main
backup -o backup.db --user admin
upgrade --user admin
table limits cards --min 10 {WHY} --user manager1
complaint open main-1 --seat 1 --category payout --reference ZD-1 --user auditor
complaint decide K1 --uphold --amount 5 {WHY} --user auditor
complaint show K1
complaint list
report complaints
report surveillance --db housebook-demo/demo.db
second-factor enrol --user manager2
second-factor list
second-factor reset manager2 {WHY} --user admin
second-factor require wallet --user admin
second-factor waive wallet --user admin
second-factor enrol --user admin
second-factor recover {WHY} --user admin
rollover --to open/next.db --user admin
"""
FILES = {
    "faulty.yaml": "name: faulty\nextends: oasis\nseets: 3\n",
    "night.csv": "round,ante,player,dealer,decision,net\n1,10,Js Jh 4d 4c 9s,3s 3h Kd 8c 2d,bet,40\n",
}


def python_names():
    for name in housebook.__all__:
        thing = getattr(housebook, name)
        members = {f"{name}.{key}": value for key, value in vars(thing).items() if not key.startswith("_")}
        for label, member in ({name: None} | members if inspect.isclass(thing) else {name: thing}).items():
            yield f"python {label}"
            parameters = inspect.signature(member).parameters.values() if inspect.isfunction(member) else ()
            for place, parameter in enumerate(parameters):
                where = "by keyword" if parameter.kind is parameter.KEYWORD_ONLY else f"at {place}"
                optional = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
                yield f"python {label}({parameter.name}{optional}) {where}"
    yield from (f"python Refusal.{name}" for name in vars(housebook.Refusal("code", "message")))


def leaf_commands(group=main, path=""):
    for name in group.list_commands(None):
        command, words = group.get_command(None, name), f"{path} {name}".strip()
        yield from leaf_commands(command, words) if isinstance(command, click.Group) else [(words, command)]


def flags():
    for name, command in leaf_commands():
        yield f"command {name}"
        arguments = [each for each in command.params if isinstance(each, click.Argument)]
        for each in command.params:
            for label in [f"argument {arguments.index(each) + 1}"] if each in arguments else each.opts:
                yield f"command {name} {label}"
                if not each.required:
                    yield f"command {name} {label} is optional"
                if each.envvar:
                    yield f"command {name} {label} from {each.envvar}"
                yield from (
                    f"command {name} {label} {choice}" for choice in getattr(each.type, "choices", ())
                )


JSON_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}


def keys_of(value, path=""):
    if path and value is not None:
        yield f"{path} is {JSON_TYPES[type(value)]}"
    if isinstance(value, list):
        for item in value:
            yield from keys_of(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, inner in value.items():
            if re.fullmatch("[a-z_]+", key):  # the others are data, such as file names
                yield (here := f"{path}.{key}".lstrip("."))
                yield from keys_of(inner, here)


def json_keys():
    names, tried = [name for name, _ in leaf_commands()], set()
    with tempfile.TemporaryDirectory() as folder, chdir(shutil.copytree(RELEASED / "1.0", f"{folder}/copy")):
        secrets = json.loads(Path("expected.json").read_text())["open"]
        env = dict.fromkeys(("HOUSEBOOK_PASSWORD", "HOUSEBOOK_NEW_PASSWORD"), secrets["password"])
        env["HOUSEBOOK_NEW_SECRET"] = "A" * 32
        for name, text in FILES.items():
            Path(name).write_text(text)
        for line in SCENARIO.replace("TOKEN", secrets["token"]).strip().splitlines():
            name = next(name for name in names if f"{line} ".startswith(f"{name} "))
            db = {"HOUSEBOOK_DB": "open/casino.db"} if name.split()[0] != "rng" else {}
            env["HOUSEBOOK_NEW_CODE"] = pyotp.TOTP(env["HOUSEBOOK_NEW_SECRET"]).now()
            result = CliRunner().invoke(main, [*shlex.split(line), "--json"], env=env | db)
            assert result.stdout, f"{line}: {result.output}"
            tried.add(name)
            label = " ".join(line.split()[:2]) if name == "report" else name
            for printed in result.stdout.splitlines():
                yield from (f"json {label}: {key}" for key in keys_of(json.loads(printed)))
        yield from (f"json mirror: {key}" for key in keys_of(mirrored(Path("open/next.db").resolve())))
    assert tried | {"mirror"} | NO_KEYS_OF_THEIR_OWN == set(names), (
        f"add to the scenario: {set(names) - tried}"
    )


def mirrored(log):
    with Floor(log) as floor:
        _, token = floor.staff.create_token("admin", "auditor")
    Path("mirror.pub").write_text(CliRunner().invoke(main, ["key", "--db", str(log)]).stdout)
    with ServerProcess(log) as served:
        typed = f"mirror --url {served.url} --db copy.db --key mirror.pub --once --json"
        result = CliRunner().invoke(main, typed.split(), env={"HOUSEBOOK_TOKEN": token})
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout.splitlines()[-1])


def schema_keys(schema, components, path="", *, is_request=False):
    if "$ref" in schema:
        schema = components[schema["$ref"].rpartition("/")[2]]
    inner_keys = partial(schema_keys, components=components, is_request=is_request)
    values = schema.get("enum", [schema["const"]] if "const" in schema else ())
    types = {schema["type"]} if "type" in schema else {JSON_TYPES[type(value)] for value in values}
    yield from (f"{path} is {name}" for name in types if path)
    yield from (f"{path} = {value}" for value in values)
    for names in schema.get("propertyNames", {}).get("anyOf", [schema.get("propertyNames", {})]):
        yield from (f"{path} has the key {name}" for name in names.get("enum", ()))
    for choice in schema.get("anyOf", ()):
        yield from inner_keys(choice, path=path)
    if schema.get("items"):
        yield from inner_keys(schema["items"], path=f"{path}[]")
    for key, inner in schema.get("properties", {}).items():
        yield (here := f"{path}.{key}".lstrip("."))
        if is_request and key in schema.get("required", ()):
            yield f"{here}{REQUIRED}"
        elif not is_request and key in schema.get("required", ()):
            yield f"{here} always"
        yield from inner_keys(inner, path=here)


def routes():
    description = describe(api.routes())
    components = description["components"]["schemas"]
    for path, operations in description["paths"].items():
        for method, operation in operations.items():
            yield (route := f"route {method.upper()} {path}")
            named = {each["name"]: each for each in operation.get("parameters", ())}
            query = {
                "properties": {name: each["schema"] for name, each in named.items()},
                "required": [name for name, each in named.items() if each["required"]],
            }
            yield from (f"{route} takes {key}" for key in schema_keys(query, components, is_request=True))
            if operation.get("requestBody", {}).get("required"):
                yield f"{route} takes a body{REQUIRED}"
            for verb, body in (
                ("takes", operation.get("requestBody", {})),
                ("gives", operation["responses"]["200"]),
            ):
                for content in body.get("content", {}).values():
                    found = schema_keys(content.get("schema", {}), components, is_request=verb == "takes")
                    yield from (f"{route} {verb} {key}" for key in found)


def rule_files():
    yield from (f"shipped variant {name}" for name in loader.shipped_variants())
    yield from (f"shipped paytable {name}" for name in loader.shipped_paytables())
    for kind in ("variant", "paytable"):
        yield from (f"{kind} key {'.'.join(keys)}" for keys, _ in walk(schemas.schema(kind)))


def error_codes():
    """Those of refusals and of findings, wherever one is given by name."""
    reporters = {"Refusal", "Damage", "Wait", "Finding", "Fault", "flag", "flag_at", "find", "warn", "_fail"}
    for tree in source.modules().values():
        for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
            if ast.unparse(call.func).rpartition(".")[2] in reporters:
                texts = [arg.value for arg in call.args if isinstance(arg, ast.Constant)]
                yield from (
                    f"error code {text}" for text in texts if re.fullmatch("[a-z]+(_[a-z]+)+", str(text))
                )
    yield from (
        f"error code {code} has status {status}" for status, codes in CODES.items() for code in codes.split()
    )


def breaks(before, now):
    """What has gone, and each field that a route from before has begun to require."""
    gone = {line for line in before - now if not line.endswith(REQUIRED)}
    required = {line for line in now - before if line.endswith(REQUIRED)}
    # A required field of a new, optional object breaks nobody.
    owners = {
        line: re.sub(r"( takes (a body|\w+)|(\[\])?\.\w+)$", "", line.removesuffix(REQUIRED))
        for line in required
    }
    return sorted(gone | {line for line, owner in owners.items() if owner in before})


def current():
    return {*python_names(), *flags(), *json_keys(), *routes(), *rule_files(), *error_codes()}


def listed():
    return set(LISTING.read_text(encoding="utf-8").splitlines()) if LISTING.exists() else set()


if __name__ == "__main__":
    now = current()
    if broken := breaks(listed(), now):
        sys.exit("\n".join(["This would break programs written against a release:", *broken]))
    lines = sorted(listed() | now)
    LISTING.write_text("\n".join(lines) + "\n", encoding="utf-8")
    print(f"{len(lines)} lines in {LISTING}", file=sys.stderr)
