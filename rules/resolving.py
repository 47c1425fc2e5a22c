"""From merged settings to the one complete document that the engine plays, and what is wrong with it."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from msgspec.structs import replace

from housebook import games
from housebook.engine.ranking import Ranking
from housebook.engine.rules import MILLION, Rules
from housebook.games.table import GAMES, rule_format_of
from housebook.rules import schemas
from housebook.rules.finding import shipped
from housebook.settings import pay_lines, pays
from housebook.settings.builder import JACKPOT_KEYS, RulesBuilder
from housebook.settings.problems import Keys, Place, Problem
from housebook.settings.reader import Settings

# A fault that the engine finds at one key can have its cause at these, in any game.
_CAUSES: dict[str, tuple[Keys, ...]] = {
    "seats": (("deck", "decks"), ("deck", "jokers")),
    "paytable": (("deck",),),
    "side_bets": (("deck",),),
}


def resolve(settings: Settings, game: str) -> Rules:
    """The rules are of use only if this adds nothing to `settings.problems`."""
    if settings.values.get("game") != game:
        settings.unknown.add(())
    else:
        for key, owners in schemas.games_by_key().items():
            if game not in owners and key in settings.values:
                settings.refuse(
                    (key,), f"{key} belongs to {' and '.join(owners)} games, and this is a {game} game"
                )
    rule_format = rule_format_of(game)
    rules: Rules = rule_format.build(
        RulesBuilder(settings, schemas.schema("variant", game), GAMES[game].play.semantics)
    )
    if "seats" not in settings.values:
        while rules.seats > 2 and any(fault.path == ("seats",) for fault in games.faults(rules)):
            rules = replace(rules, seats=rules.seats - 1)
    _check_rankings(settings, rule_format.pay_keys(settings))
    for keys, message in games.faults(rules):
        causes = (*rule_format.causes.get(keys[0], ()), *_CAUSES.get(keys[0], ()))
        if keys[:3] == (*JACKPOT_KEYS, "prizes"):
            causes += ((*JACKPOT_KEYS, "reset"),)
        if rule_format.follows_from_doubt(settings, keys):
            continue
        # A missing hand is certain even beside a hand at fault, since that has a stand-in.
        if not any(map(settings.in_doubt, causes if keys == ("paytable",) else (keys, *causes))):
            settings.problems.append(_blame(settings, keys, causes).problem(message))
    return rules


def _check_rankings(settings: Settings, rankings: Mapping[Keys, Ranking]) -> None:
    """A straight is above a flush in one ranking and below it in the other."""
    for keys, ranking in rankings.items():
        made_for = getattr(settings.get(keys), "ranking", None)
        if made_for not in (None, ranking) and not settings.in_doubt(("ranking",)):
            message = f"names a paytable for the {made_for} ranking, and is judged in the {ranking} one"
            place = _blame(settings, keys, ((*keys[:-1], "ranking"), ("ranking",)))
            settings.refuse(keys, f"{'.'.join(keys)} {message}", place)


def warnings(settings: Settings, rules: Rules) -> Iterator[Problem]:
    """What can be played, but may not be meant."""
    rule_format = rule_format_of(rules.game)
    for table in (("paytable",), *rule_format.odds_tables(settings)):
        yield from pays.odds_out_of_order(settings, (*table, "pays"))
    for keys, ranking in rule_format.pay_keys(settings).items():
        yield from pay_lines.lines_out_of_order(settings, keys, ranking)
    if jackpot := games.jackpot(rules):
        at_reset = {
            hand: prize.amount + Fraction(jackpot.reset * prize.share_millionths, MILLION)
            for hand, prize in jackpot.prizes.items()
        }
        yield from pays.out_of_order(settings, (*JACKPOT_KEYS, "prizes"), at_reset, jackpot.ranking)
    for keys, causes, message in rule_format.warnings(rules):
        yield _blame(settings, keys, causes).problem(message)


def _blame(settings: Settings, keys: Keys, causes: tuple[Keys, ...]) -> Place:
    """The line to mend: in the variant's own file, if it has a part in the fault."""
    table = settings.place(("paytable", "pays"))
    if keys == ("paytable",) and table.file not in (*shipped("paytable"), *shipped("variant")):
        return table
    outward = [keys[:length] for length in range(len(keys) - 1, 0, -1)]
    # A key that is missing belongs in what should hold it.
    holders = [each for each in outward if len(each) > 1 and keys not in settings.places]
    # A line of a paytable from another file is blamed on the key that names that file.
    if keys[2:] and settings.place(keys).file != settings.file:
        holders.append(keys[:-1])
    places = [
        settings.places[each] for each in (keys, *holders, *causes, *outward) if each in settings.places
    ]
    return next((place for place in places if place.file == settings.file), settings.place(keys))
