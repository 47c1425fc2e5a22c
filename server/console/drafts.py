"""The editor's side of a draft: reading its form, holding it to a name of its own, and its figures."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from types import TracebackType
from typing import NamedTuple

from housebook.analysis.background import NotYetKnown
from housebook.engine.errors import Refusal
from housebook.engine.rules import Rules, rules_hash
from housebook.present.rules.comparison import ComparisonReply, comparison_json
from housebook.rules.form.fields import PREFIX
from housebook.rules.form.figures import LineFigures, Tables, figures
from housebook.rules.form.filling import ADD, REMOVE, WRITE, FilledForm, fill
from housebook.rules.loader import Problem, shipped_variants
from housebook.rules.shipped_labels import is_same_game
from housebook.server import jobs
from housebook.server.console.forms import Form
from housebook.server.service import Service
from housebook.settings.problems import Keys
from housebook.settings.yaml_edit import keys_by_line

_LIVE = "figures"  # what the page's script sends in place of a button, as the manager types
_BUTTONS = tuple(f"{action}:{PREFIX}" for action in (ADD, REMOVE, WRITE))


def tab_wanted(form: Form) -> str:
    asked = (form.text("do"), form.text("tab"), "yaml" if "yaml" in form.values else "form")
    return next(tab for tab in asked if tab in ("form", "yaml"))


async def filled(service: Service, form: Form, text: str) -> FilledForm:
    is_live, button = form.text("do") == _LIVE, form.text("do")
    typed = {name: form.texts(name) for name in form.values if name.startswith(PREFIX)}
    pressed = {name: it for name in form.values if name.startswith(_BUTTONS) and (it := form.given(name))}
    pressed |= {button: ""} if button.startswith(_BUTTONS) else {}
    offers = tab_wanted(form) == "form" and not is_live
    draft = await service.short_job(
        fill, text, jobs.SENT_RULES, typed, {} if is_live else pressed, offers=offers
    )
    if draft.checked.rules and (owner := await _name_owner(service, draft.checked.rules)):
        return _with_name_refused(draft, owner)
    return draft


async def _name_owner(service: Service, rules: Rules) -> str | None:
    """Players' statements and reports know rules by name, so one name must not stand for two games."""
    name, held = rules.name.casefold(), service.floor.state.rules
    if rules_hash(rules) in held:  # a command can store any name, and those rules may go to more tables
        return None
    if name in shipped_variants():
        if not is_same_game(rules, (await service.short_job(jobs.load_rules, name, None)).rules):
            return "the shipped rules"
        return None
    namesakes = [other for other in list(held.values()) if other.name.casefold() == name]
    if namesakes and not any(is_same_game(rules, other) for other in namesakes):
        return "the rules in this log"
    return None


def _with_name_refused(draft: FilledForm, owner: str) -> FilledForm:
    message = f"These rules differ from {owner} that have this name. Give them a name of their own."
    line = next((line for line, keys in keys_by_line(draft.text).items() if ("name",) in keys), 1)
    problem = Problem(jobs.SENT_RULES, line, message)
    for box in draft.form.children if draft.form else ():
        if box.keys == ("name",):
            box.problems, box.warnings = [message], []
    unplaced = draft.unplaced if draft.form else [problem]
    return draft._replace(checked=replace(draft.checked, problems=(problem,)), unplaced=unplaced)


class ShownLine(NamedTuple):
    comes: str
    paid: str
    cost: str
    step: str


@dataclass
class ShownFigures:
    """`with figures:` keeps a refusal, since no want of figures may take the draft off the page."""

    before: str = ""  # what the draft is compared with
    compared: ComparisonReply | None = None
    lines: dict[Keys, ShownLine] = field(default_factory=dict)
    pending: str | None = None  # the progress, while the work goes on
    refusal: Refusal | None = None

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, trace: TracebackType | None) -> bool:
        self.refusal = error if isinstance(error, Refusal) else None
        return self.refusal is not None

    async def work_out(self, service: Service, before: Rules, draft: FilledForm, asker: str) -> None:
        if draft.checked.rules:
            boxes = draft.form.walk() if draft.form else ()
            tables = {
                it.keys: [row.keys[-1] for row in it.children if row.value]
                for it in boxes
                if it.kind == "table"
            }
            self.compared, self.lines, self.pending = await service.short_job(
                shown_figures, before, draft.checked.rules, tables, asker
            )


def shown_figures(
    before: Rules, after: Rules, tables: Tables, asker: str
) -> tuple[ComparisonReply | None, dict[Keys, ShownLine], str | None]:
    """A job for a worker."""
    try:
        compared, lines = figures(before, after, tables, asker)
    except NotYetKnown as unknown:
        return None, {}, f"{unknown.done or 0:.0%}"
    return comparison_json(compared), {keys: _shown(line) for keys, line in lines.items()}, None


def _shown(line: LineFigures) -> ShownLine:
    paid = "" if line.paid is None else _chance(line.paid)
    cost = "under 0.0001%" if 0 < line.cost < 0.5e-6 else f"{float(line.cost):.4%}"
    return ShownLine(_chance(line.comes), paid, cost, line.step)


def _chance(chance: Fraction) -> str:
    if chance in (0, 1):
        return "always" if chance else "never"
    rounds = float(1 / chance)
    return f"1 in {rounds:,.{0 if rounds >= 100 else 1 if rounds >= 10 else 2}f}"
