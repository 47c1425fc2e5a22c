"""Rules: those that are shipped, those in the log, and those sent as text. None is ever a file's path."""

from typing import Annotated, Self

from fastapi import Path, Query, Request
from pydantic import Field, model_validator

from housebook.engine.errors import Refusal
from housebook.engine.rules import Rules
from housebook.present.maths.analysis_json import StudyReply
from housebook.present.replies import PageReply
from housebook.present.rules.comparison import ComparisonReply
from housebook.present.rules.validation import RulesReply, ShippedReply, ValidationReply, rules_json
from housebook.rules.loader import Loaded
from housebook.server import access, jobs
from housebook.server.access import API, READERS, allow
from housebook.server.api.requests import TIME, Amount, Body, Filters, Paging, TableName, page_of
from housebook.server.context import context_of
from housebook.server.service import Service

router = access.router(API, "Rules")

_YAML = "A rule file's text. `extends` and `paytable` may name what is shipped, and never a file."


class GivenRules(Body):
    """Exactly one of these."""

    shipped: str | None = Field(default=None, examples=["caribbean-stud"])
    yaml: str | None = Field(default=None, description=_YAML)
    hash: str | None = Field(default=None, description="Of rules that the log holds.")

    @model_validator(mode="after")
    def _only_one(self) -> Self:
        if [self.shipped, self.yaml, self.hash].count(None) != 2:
            raise ValueError("give exactly one of shipped, yaml and hash")
        return self

    async def load(self, service: Service) -> Loaded:
        if self.hash is not None:
            return Loaded(_stored(service, self.hash), (), ())
        return await service.short_job(jobs.load_rules, self.shipped, self.yaml)


class RuleFile(Body):
    yaml: str = Field(description=_YAML, examples=["name: vip\nextends: caribbean-stud\n"])


class TwoRules(Body):
    before: GivenRules
    after: GivenRules


class Analysis(Body):
    rules: GivenRules
    ante: Amount | None = Field(default=None, description="By default the least.")
    strategy: str = "best"


class RulesQuery(Filters):
    at: str | None = Field(default=None, description=f"The rules in force then, and not now. {TIME}")


def _stored(service: Service, digest: str) -> Rules:
    if digest not in service.floor.state.rules:
        raise Refusal("no_such_rules", f"This log holds no rules with the hash {digest[:64]!r}.")
    return service.floor.state.rules[digest]


@router.get("/rules/shipped")
@allow(*READERS)
async def shipped_rules(request: Request, paging: Annotated[Paging, Query()]) -> PageReply[ShippedReply]:
    """The variants that come with Housebook. `GET /rules/shipped/{name}` gives one in full."""
    variants = await context_of(request).service.short_job(jobs.shipped_rules)
    return page_of([(variant["name"], variant) for variant in variants], paging)


@router.get("/rules/shipped/{name}")
@allow(*READERS)
async def one_shipped(
    request: Request, name: Annotated[str, Path(examples=["caribbean-stud"])]
) -> RulesReply:
    """A shipped variant, with the text from which to start one's own."""
    loaded = await GivenRules(shipped=name).load(context_of(request).service)
    return rules_json(loaded.rules)


@router.get("/rules/stored/{hash}")
@allow(*READERS)
async def stored_rules(request: Request, hash: str) -> RulesReply:
    """Rules that were played or proposed in this log."""
    return rules_json(_stored(context_of(request).service, hash))


@router.get("/tables/{table}/rules")
@allow(*READERS, "dealer")
async def rules_in_force(
    request: Request, table: TableName, when: Annotated[RulesQuery, Query()]
) -> RulesReply:
    """A table's rules. Its history says who approved them."""
    context = context_of(request)
    if context.role == "dealer" and when.at is not None:
        raise Refusal("wrong_role", "A dealer reads only the rules that are in force now.")
    at = None if when.at is None else context.service.calendar.moment(when.at)
    return await context.service.history(lambda history: rules_json(history.in_force(table, at).rules))


@router.post("/rules/validate")
@allow(*READERS)
async def validate_rules(request: Request, file: RuleFile) -> ValidationReply:
    """Check a variant or a paytable. Problems are in the reply, each at its line, and are no error."""
    return await context_of(request).service.short_job(jobs.validate_rules, file.yaml)


@router.post("/rules/diff")
@allow(*READERS)
async def compare_rules(request: Request, two: TwoRules) -> ComparisonReply:
    """What changes, and what that does to the house edge. With an exchange, the edge is a quick estimate."""
    service = context_of(request).service
    before, after = await two.before.load(service), await two.after.load(service)
    return await service.short_job(jobs.compare_rules, before.rules, after.rules)


@router.post("/rules/analyze")
@allow(*READERS)
async def analyze_rules(request: Request, body: Analysis) -> StudyReply:
    """The house edge, returns and volatility, as `housebook analyze --json` gives them."""
    service = context_of(request).service
    loaded = await body.rules.load(service)
    return await service.job(jobs.analyze_rules, loaded.rules, body.ante, body.strategy)
