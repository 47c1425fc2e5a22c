"""Rule files and profiles."""

from housebook.compliance import profile
from housebook.engine.rules import rules_hash
from housebook.games.rounds import faults
from housebook.rules import loader
from support.every_game import LIVELY_BOARD
from support.every_kind import EVERYTHING
from support.fuzzing.base import Target, saved, sure
from support.fuzzing.mutations import Mutator
from support.rule_files import PAYTABLE


def check_rules(data):
    result = loader.validate_text(data.decode(errors="surrogateescape"), "fuzzed.yaml")
    assert result.ok == bool(result.rules or result.paytable)
    assert all(problem.line >= 1 and problem.message for problem in result.problems)
    if rules := result.rules:
        assert not faults(rules)
        assert rules_hash(sure(loader.load_text, loader.as_yaml(rules), "copy").rules) == rules_hash(rules)


def check_profile(data):
    for demand in profile.load_profile(str(saved("profile.yaml", data))).requirements:
        assert all(0 <= demand.share(key) <= 1 for key, limit in demand.limits.items() if "%" in str(limit))


def rule_seeds():
    loaded = [loader.load(name) for name in loader.shipped_variants()]
    everything = loader.as_yaml(loader.load_text(EVERYTHING, "everything.yaml").rules)
    texts = [EVERYTHING, PAYTABLE, LIVELY_BOARD, everything, *(each.sources[0][1] for each in loaded)]
    return [text.encode() for text in (*texts, loader.as_yaml(loader.load("showdown-seven").rules))]


def profile_seeds():
    return [profile.shipped_profile(name).text.encode() for name in profile.shipped_profiles()]


RULES = Target(check_rules, rule_seeds, Mutator.yaml)
PROFILE = Target(check_profile, profile_seeds, Mutator.yaml)
