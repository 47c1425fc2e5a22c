"""Rules: reading them, editing a copy, seeing what it would cost, and proposing it."""

import re
import textwrap
from collections.abc import Sequence
from hashlib import sha256

from fastapi import Request, Response

from housebook.audit.controls.state import State
from housebook.audit.controls.tables import require_no_schedule, require_not_closed
from housebook.audit.log.entries import RulesSource
from housebook.engine.errors import Refusal
from housebook.engine.rules import Rules, rules_hash
from housebook.floor.inputs import table_name, table_names
from housebook.games.table import maths_of
from housebook.reports.review import Replacement, meter_warnings, replacements
from housebook.rules.form.filling import FilledForm
from housebook.rules.loader import InvalidRules, Loaded, as_yaml, validate_variant
from housebook.rules.writing import as_commented_yaml
from housebook.server import access, jobs
from housebook.server.access import READERS, allow
from housebook.server.console import drafts, page_jobs
from housebook.server.console.forms import Form
from housebook.server.console.pages import page, see
from housebook.server.context import call_of, context_of, current_user
from housebook.server.operations.changes import propose_loaded
from housebook.server.replies import download
from housebook.server.service import Service

router = access.router()

EDITOR = "/editor"
FIRST_START = "caribbean-stud"

_COLUMNS = 68  # that the editor shows without scrolling


async def rules_named(service: Service, name: str) -> Rules:
    """By a hash that the log holds, or a shipped variant's name."""
    if name in service.floor.state.rules:
        return service.floor.state.rules[name]
    return (await service.short_job(jobs.load_rules, name, None)).rules


async def rules_at_tables(service: Service) -> dict[str, tuple[str, Rules]]:
    """The hash and the rules of each table that is not closed."""
    return await service.history(
        lambda history: {
            name: (table.tenure.rules, history.rules(table.tenure.rules))
            for name, table in sorted(history.tables.items())
            if table.status != "closed"
        }
    )


@router.get("/rules")
@allow(*READERS)
async def rules_list(request: Request) -> Response:
    service, _ = current_user(request)
    shipped = await service.short_job(jobs.shipped_rules)
    return page(request, "rules_list.html", shipped=shipped, tables=await rules_at_tables(service))


@router.get("/rules/{name}")
@allow(*READERS)
async def rules_page(request: Request, name: str) -> Response:
    return _rules_page(request, name, await rules_named(context_of(request).service, name))


def _rules_page(request: Request, name: str, rules: Rules, sent: Form | None = None) -> Response:
    shown = {
        "rules": rules,
        "has_maths": maths_of(rules) is not None,
        "hash": rules_hash(rules),
        "yaml": as_yaml(rules),
    }
    return page(request, "rules.html", sent, name=name, **shown)


@router.get("/rules/{name}/par-sheet")
@allow(*READERS)
async def par_sheet(request: Request, name: str) -> Response:
    service, form = context_of(request).service, await Form.of(request)
    rules = await rules_named(service, name)
    with form:
        return await _par_sheet(service, rules, form, as_csv=form.text("format") == "csv")
    return _rules_page(request, name, rules, form)


async def _par_sheet(service: Service, rules: Rules, form: Form, *, as_csv: bool) -> Response:
    ante = rules.currency.units(typed) if (typed := form.given("ante")) else None
    sheet = await service.job(page_jobs.par_sheet, rules, ante, form.given("strategy") or "best", as_csv)
    if as_csv:
        return download(sheet, f"{rules.name}-par-sheet.csv", "text/csv")
    return download(sheet, f"{rules.name}-par-sheet.html", "text/html", inline=True)


@router.get(EDITOR)
@allow(*READERS)
async def editor_page(request: Request, start: str = FIRST_START) -> Response:
    service, form = context_of(request).service, await Form.of(request)
    rules = await rules_named(service, start)
    yaml = await _text_proposed(service, start, rules)
    yaml = yaml or re.sub(r"(?m)(^# .*\n)+", _narrower, as_commented_yaml(rules))
    return await _editor(request, form, await drafts.filled(service, form, yaml))


async def _text_proposed(service: Service, digest: str, rules: Rules) -> str | None:
    """With its comments and `extends`, if it still gives these rules and needs no other file."""
    entries = await service.history(lambda history: history.log.about(digest))
    texts = [entry.files[0].text for entry in entries if isinstance(entry, RulesSource) and entry.files]
    checked = await service.short_job(validate_variant, texts[-1], jobs.SENT_RULES) if texts else None
    return texts[-1] if checked and checked.rules == rules else None


def _narrower(comment: re.Match[str]) -> str:
    words = " ".join(line.removeprefix("# ") for line in comment[0].splitlines())
    return textwrap.fill(words, _COLUMNS, initial_indent="# ", subsequent_indent="# ") + "\n"


@router.post(EDITOR)
@allow(*READERS)
async def edit(request: Request) -> Response:
    """Each of the editor's buttons. Only a manager's `propose` is taken by the floor."""
    (service, _), form = current_user(request), await Form.of(request)
    button, preview, obstacles = form.text("do") or "check", None, []
    if button == "save" and "yaml" in form.values:
        return download(form.text("yaml"), jobs.SENT_RULES, "application/yaml")
    draft = await drafts.filled(service, form, form.text("yaml" if "yaml" in form.values else "draft"))
    if button == "save":
        return download(draft.text, jobs.SENT_RULES, "application/yaml")
    if button not in ("check", "propose", "par-sheet"):
        return await _editor(request, form, draft)
    with form:
        obstacles = await service.transact(lambda: _obstacles(service.floor.state, form.tables()))
        rules = draft.checked.rules
        if rules and button == "par-sheet":
            return await _par_sheet(service, rules, form, as_csv=False)
        if not rules or draft.checked.problems:
            raise InvalidRules(draft.checked.problems)
        if obstacles:
            raise obstacles[0]
        loaded = Loaded(rules, draft.checked.sources, draft.checked.warnings)
        service.floor.office.require_layout_for(rules)
        state, tables = service.floor.state, await rules_at_tables(service)
        replaces = {name: tables[name][0] if name in tables else None for name in table_names(form.tables())}
        # The warnings that the approver would get, while the proposer can still act on them.
        warnings = await service.transact(lambda: list(meter_warnings(state, loaded.rules, replaces)))
        parts = replacements(rules, replaces, state.rules.__getitem__, warnings if replaces else ())
        if button == "propose":
            with form:
                return await _propose(request, form, loaded, _stamp(parts))
        effects = await service.short_job(jobs.effect_of, parts)
        preview = {"effects": effects, "warnings": loaded.warnings, "stamp": _stamp(parts)}
    return await _editor(request, form, draft, preview, obstacles)


def _obstacles(state: State, tables: Sequence[str]) -> list[Refusal]:
    """What would stop any rules for these tables, when they are proposed or when they are approved."""
    found: list[Refusal] = []
    for name in tables:
        try:
            table_name(name)
        except Refusal as refusal:
            found.append(refusal)
        for control in (require_not_closed, require_no_schedule):
            control(state, name, lambda code, message: found.append(Refusal(code, message)))
    return found


async def _propose(request: Request, form: Form, loaded: Loaded, stamp: str) -> Response:
    if form.text("checked") != stamp:
        raise Refusal(
            "not_checked",
            "The rules or the tables have changed since the check. Read the new effect, then propose.",
        )
    tables, reason, at = form.tables(), form.text("reason"), form.moment("at") or None
    proposed = await propose_loaded(call_of(request), loaded, tables, reason, at, form.request_id)
    return see(f"/changes/{proposed['id']}", "proposed")


def _stamp(parts: Sequence[Replacement]) -> str:
    """Of all that a preview showed, so that nobody proposes what they have not seen."""
    seen = [(part.tables, part.before and rules_hash(part.before), rules_hash(part.after)) for part in parts]
    return sha256(repr(seen).encode()).hexdigest()


async def _editor(
    request: Request, form: Form, draft: FilledForm, preview: object = None, obstacles: Sequence[Refusal] = ()
) -> Response:
    context, tab = context_of(request), drafts.tab_wanted(form)
    tables, start = await rules_at_tables(context.service), form.given("start") or FIRST_START
    # Figures are compared with the first table that is ticked, or else with the rules that were copied.
    table = next((name for name in form.tables() if name in tables), None)
    figures = drafts.ShownFigures()
    with figures:
        before = tables[table][1] if table else await rules_named(context.service, start)
        figures.before = f"the table {table}" if table else before.name
        await figures.work_out(context.service, before, draft, context.csrf or context.user)
    return page(
        request,
        "editor.html",
        form,
        draft=draft,
        tab=tab if draft.form else "yaml",
        no_form=tab == "form" and not draft.form,
        start=start,
        figures=figures,
        lines=draft.text.splitlines(),
        own_file=jobs.SENT_RULES,
        preview=preview,
        obstacles=obstacles,
        tables=tables,
    )
