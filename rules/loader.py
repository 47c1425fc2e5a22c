"""Load and validate rule files. A variant resolves, with all that it names, to one frozen document."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec.structs import replace
from yaml import MappingNode

from housebook.engine.errors import Refusal, message_of
from housebook.engine.hints import Hinted
from housebook.engine.pay_faults import line_faults
from housebook.engine.ranking import CATEGORIES
from housebook.engine.rules import Paytable, Rules
from housebook.games.table import GAMES, rule_format_of
from housebook.rules import resolving, schemas
from housebook.rules.finding import RuleFile, SentFile, find, find_beside, shipped
from housebook.rules.inheritance import inherit
from housebook.rules.schemas import Kind
from housebook.rules.shipped_labels import stale_labels
from housebook.rules.writing import as_commented_yaml, as_yaml, lines_as_yaml, paytable_as_yaml
from housebook.settings import pay_lines, pays, spellings
from housebook.settings.pay_lines import Lines
from housebook.settings.problems import InvalidRules, Keys, Place, Problem, quoted
from housebook.settings.reader import Settings, read_settings
from housebook.settings.yaml_nodes import compose, layers
from housebook.settings.yaml_syntax import WronglyIndented, one_line_misplaced

__all__ = [
    "InvalidRules",
    "Loaded",
    "Problem",
    "Validation",
    "as_yaml",
    "copy_as",
    "gather",
    "load",
    "load_sent",
    "load_text",
    "shipped_paytables",
    "shipped_variants",
    "validate",
    "validate_text",
]

MAX_EXTENDS = 16

Sources = tuple[tuple[str, str], ...]  # the name and the text of each file, the variant's own first


@dataclass(frozen=True)
class Loaded:
    rules: Rules
    sources: Sources
    warnings: tuple[Problem, ...]


@dataclass(frozen=True)
class Validation:
    file: str
    kind: Kind
    problems: tuple[Problem, ...]
    warnings: tuple[Problem, ...] = ()
    rules: Rules | None = None  # those of a valid variant
    paytable: Paytable | None = None  # or a valid paytable
    sources: Sources = ()
    paytable_line: int = 1  # where a warning about the game as a whole belongs
    lines: Lines | None = None  # of a valid paytable of least hands

    @property
    def ok(self) -> bool:
        return not self.problems


def shipped_variants() -> list[str]:
    return list(shipped("variant"))


def shipped_paytables() -> list[str]:
    return list(shipped("paytable"))


def load(spec: str) -> Loaded:
    """A variant, by its shipped name or its path. Raises InvalidRules with every problem at once."""
    return _loaded(_validate(find(spec, "variant"), "variant"))


def load_text(text: str, name: str) -> Loaded:
    """A variant that came as text. It may name what is shipped, and never a file."""
    return _loaded(validate_variant(text, name))


def gather(spec: str) -> SentFile:
    """A valid variant's files, for `load_sent` on any machine. Problems are reported as `load` does."""
    file = find(spec, "variant")
    sent = SentFile(file.name, file.content, {})
    _loaded(_validate(file._replace(named=sent.named), "variant"))
    return sent


def load_sent(sent: SentFile) -> Loaded:
    return _loaded(_validate(RuleFile(sent.name, sent.content, None, sent.named), "variant"))


def validate(spec: str) -> Validation:
    """Check a variant or a paytable. It raises only if there is no such file to read."""
    return _validate(find(spec, "variant", "paytable"), None)


def validate_text(text: str, name: str) -> Validation:
    return _validate(_sent(text, name), None)


def validate_variant(text: str, name: str) -> Validation:
    """As `load_text`, but problems are returned."""
    return _validate(_sent(text, name), "variant")


def copy_as(name: str, spec: str) -> str:
    """The text of a complete copy of a variant or a paytable, under a new name."""
    original = validate(spec)
    if original.rules:
        text = as_commented_yaml(replace(original.rules, name=name))
    elif original.paytable:
        text = paytable_as_yaml(replace(original.paytable, name=name))
    elif original.lines:
        text = lines_as_yaml(name, original.lines)
    else:
        raise InvalidRules(original.problems)
    if problems := validate_text(text, name).problems:
        raise Refusal("bad_name", f"The copy cannot be called {quoted(name)}: {problems[0].message}.")
    return text


def _sent(text: str, name: str) -> RuleFile:
    base_name = name.replace("\\", "/").rpartition("/")[2]
    return RuleFile(base_name or "rules.yaml", text.encode("utf-8", "surrogatepass"))


def _loaded(result: Validation) -> Loaded:
    if result.rules is None:
        raise InvalidRules(result.problems)
    return Loaded(result.rules, result.sources, result.warnings)


def _validate(file: RuleFile, kind: Kind | None, *, is_trial: bool = False) -> Validation:
    def problems_of(moved: bytes) -> tuple[Problem, ...]:
        return _validate(file._replace(content=moved), kind, is_trial=True).problems

    try:
        root = compose(file.content, file.label)[0]
        kind = kind or kind_of(root)
        if kind == "paytable" and _has_least_hands(root):
            return _validate_lines(file)
        reader = _Reader(_game_named(file) or _likeliest_game(root))
        settings = reader.variant(file) if kind == "variant" else reader.paytable(file)
    except WronglyIndented as error:
        return Validation(file.label, kind or "variant", tuple(error.with_the_rest(problems_of)))
    except InvalidRules as error:
        return Validation(file.label, kind or "variant", error.problems)
    rules = resolving.resolve(settings, reader.game) if kind == "variant" else None
    if rules is None:
        _require_hands(settings)
    if settings.problems:
        text = reader.sources[0][1]
        slip = None if is_trial else one_line_misplaced(text, settings.problems, file.label, problems_of)
        return Validation(file.label, kind, (slip,)) if slip else _invalid(settings, kind)
    sources = tuple(reader.sources)
    if rules is None:
        paytable = Paytable(settings.values["name"], settings.values["pays"])
        notes, line = _paytable_warnings(settings), settings.place(("pays",)).line
        return Validation(file.label, kind, (), tuple(notes), None, paytable, sources, line)
    place = settings.place(("paytable",))
    line = place.line if place.file == file.label else settings.place(()).line
    labels = stale_labels(file, settings, rules, lambda name: load(name).rules)
    warnings = (*resolving.warnings(settings, rules), *labels)
    return Validation(file.label, kind, (), warnings, rules, None, sources, line)


def _validate_lines(file: RuleFile) -> Validation:
    reader = _Reader(next(iter(GAMES)))
    settings = reader.lines(file)
    lines = settings.values.get("pays") or Lines()
    ranking = lines.ranking or "five_card"
    for keys, message in line_faults(("pays",), lines, ranking):
        settings.refuse(keys, message)
    if settings.problems:
        return _invalid(settings, "paytable")
    warnings = tuple(pay_lines.lines_out_of_order(settings, ("pays",), ranking))
    return Validation(file.label, "paytable", (), warnings, sources=tuple(reader.sources), lines=lines)


def _invalid(settings: Settings, kind: Kind) -> Validation:
    problems = sorted(set(settings.problems), key=lambda problem: (problem.file != settings.file, problem))
    return Validation(settings.file, kind, tuple(problems))


def _has_least_hands(root: MappingNode) -> bool:
    """Whether a paytable says so with `ranking`, or has a line that Caribbean poker's Bet cannot have."""
    said = {key.value: value for layer in layers(root) for key, value in layer}
    table = said.get("pays")
    return "ranking" in said or any(
        spellings.least_hand(hand.value) != spellings.category(hand.value) or pay.value in ("push", "lost")
        for layer in (layers(table) if isinstance(table, MappingNode) else ())
        for hand, pay in layer
    )


def kind_of(root: MappingNode) -> Kind:
    keys = {key.value.lower() for layer in layers(root) for key, _ in layer}
    pays = any(key in ("pays", "pay", "payouts", "odds") or spellings.least_hand(key) for key in keys)
    return "paytable" if pays and not keys & {"game", "extends"} else "variant"


def _game_named(file: RuleFile) -> str | None:
    """By the file or one that it extends. It is needed first, since a game has keys of its own."""
    game = None
    with suppress(Refusal):  # reading the files in full reports it
        for _ in range(MAX_EXTENDS + 1):
            pairs = [pair for layer in layers(compose(file.content, file.label)[0]) for pair in layer]
            said = {key.value: value.value for key, value in reversed(pairs) if isinstance(value.value, str)}
            game = spellings.one_of(said.get("game", ""), GAMES)
            if game or "extends" not in said:
                break
            file = find_beside(file, said["extends"].strip(), "variant")
    return game


def _likeliest_game(root: MappingNode) -> str:
    """A file that names no game is at fault. Its other problems are found by the game whose keys it has."""
    keys = {key.value for layer in layers(root) for key, _ in layer}
    return max(GAMES, key=lambda game: len(keys & set(rule_format_of(game).keys)))


def _require_hands(paytable: Settings) -> None:
    """Alone, a paytable needs the hands that can win in every game."""
    for hand in CATEGORIES[1:-1]:
        if paytable.get(("pays", hand)) is None and not paytable.in_doubt(("pays", hand)):
            cure = ". If it is for a banked game or a side bet, add `ranking: five_card`" * (hand == "pair")
            paytable.refuse(("pays", hand), f"the paytable has no pay for {hand}{cure}")


def _paytable_warnings(paytable: Settings) -> Iterator[Problem]:
    yield from pays.odds_out_of_order(paytable, ("pays",))
    if paytable.get(("pays", "high_card")) is None:
        yield paytable.place(("pays",)).problem(
            "with no pay for high_card, this needs `dealer_qualifies: pair`"
        )


@dataclass
class _Reader:
    """Follows `extends` and `paytable` from file to file."""

    game: str
    sources: list[tuple[str, str]] = field(default_factory=list)

    def settings(self, file: RuleFile, kind: Kind, game: str | None) -> Settings:
        root, text = compose(file.content, file.label)
        if kind == "variant" and kind_of(root) == "paytable":
            message = "this is a paytable, where a variant is needed. A variant names it with `paytable:`"
            raise InvalidRules([Place(file.label, 1).problem(message)])
        if (file.name, text) not in self.sources:
            self.sources.append((file.name, text))
        return read_settings(root, file.label, schemas.file_type(kind, game))

    def paytable(self, file: RuleFile) -> Settings:
        settings = self.settings(file, "paytable", schemas.games_by_key()["paytable"][0])
        pays.read_odds(settings, ())
        return settings

    def lines(self, file: RuleFile) -> Settings:
        """A paytable of least hands."""
        table = self.settings(file, "paytable", None)
        if "pays" in table.values:
            lines = pay_lines.read_lines(table, ("pays",), table.values.get("odds") == "stake_first")
            lines.ranking = table.values.get("ranking")
            table.values["pays"] = lines
        return table

    def read_pay(self, file: RuleFile, own: Settings, keys: Keys) -> None:
        """Put the lines of a pay in place of its text, now, since a path is relative to this file."""
        given, holder = own.get(keys), own.get(keys[:-1])
        if isinstance(given, str) and pay_lines.names_a_file(given):
            try:
                table = self.lines(find_beside(file, given, "paytable"))
            except Refusal as refusal:
                _note_failure(own, keys, refusal)
                return
            holder[keys[-1]] = table.values.get("pays", Lines())
            own.places |= {(*keys, *at[1:]): place for at, place in table.places.items() if at[1:]}
            own.unknown |= {(*keys, *at[1:]) for at in table.unknown}
            own.problems += table.problems
        elif given is not None:
            holder[keys[-1]] = pay_lines.read_lines(own, keys, holder.get("odds") == "stake_first")

    def variant(
        self, file: RuleFile, children: tuple[RuleFile, ...] = (), overridden: bool = False
    ) -> Settings:
        """`overridden` says that a file which extends this one has a paytable of its own."""
        own = self.settings(file, "variant", self.game)
        if currency := own.read(("currency",), spellings.currency):
            own.values["currency"] = currency
        rule_format = rule_format_of(self.game)
        for keys in rule_format.odds_tables(own):
            pays.read_odds(own, keys)
        for keys in rule_format.pay_keys(own):
            self.read_pay(file, own, keys)
        is_root = "extends" not in own.values
        if is_root:
            _lay_defaults(own, self.game)
        has_paytable = "paytable" in own.values
        if isinstance(table := own.values.get("paytable"), dict):
            table.setdefault("name", own.values.get("name"))
            pays.read_odds(own, ("paytable",))
        elif overridden:
            own.values.pop("paytable", None)
        elif has_paytable:
            self.attach_paytable(file, own)
        if own.in_doubt(("extends",)):
            own.unknown.add(())
        if is_root:
            return own
        try:
            parent = self.parent(own.values["extends"], (*children, file))
            return inherit(
                self.variant(parent, (*children, file), overridden or has_paytable), own, rule_format
            )
        except Refusal as refusal:
            _note_failure(own, ("extends",), refusal)
            own.unknown.add(())
            return own

    def parent(self, spec: str, chain: tuple[RuleFile, ...]) -> RuleFile:
        parent = find_beside(chain[-1], spec, "variant")
        if parent.path and any(child.path and child.path.samefile(parent.path) for child in chain):
            circle = " -> ".join(each.name for each in (*chain, parent))
            raise Refusal("invalid_rules", f"the files extend each other in a circle: {circle}")
        if len(chain) > MAX_EXTENDS:
            raise Refusal("invalid_rules", f"the chain of extends is longer than the limit of {MAX_EXTENDS}")
        return parent

    def attach_paytable(self, file: RuleFile, own: Settings) -> None:
        try:
            table = self.paytable(find_beside(file, own.values.pop("paytable"), "paytable"))
        except Refusal as refusal:
            _note_failure(own, ("paytable",), refusal)
            return
        own.values["paytable"] = table.values
        own.places |= {("paytable", *keys): place for keys, place in table.places.items() if keys}
        own.unknown |= {("paytable", *keys) for keys in table.unknown}
        own.problems += table.problems


def _lay_defaults(root: Settings, game: str) -> None:
    """The defaults that a file which extends this one inherits like any other value."""
    keys = schemas.schema("variant", game)["properties"]
    root.values.setdefault("currency", spellings.currency(keys["currency"]["default"]))
    for end, part in keys["ante"]["properties"].items():
        root.values.setdefault("ante", {}).setdefault(end, str(part["default"]))
    if root.values.get("game") == game and "paytable" in rule_format_of(game).keys:
        root.values.setdefault("paytable", keys["paytable"]["default"])


def _note_failure(settings: Settings, keys: Keys, refusal: Refusal) -> None:
    if isinstance(refusal, InvalidRules):
        settings.problems += refusal.problems
        settings.unknown.add(keys)
    else:
        settings.refuse(keys, Hinted(f"{'.'.join(keys)}: ", message_of(refusal)))
