"""Edited rules that still carry a shipped variant's name or description, which then mislead."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from housebook.engine.rules import Rules
from housebook.rules.finding import RuleFile, find, shipped
from housebook.settings.problems import Problem, quoted
from housebook.settings.reader import Settings


def is_same_game(one: Rules, other: Rules) -> bool:
    """Whether they differ at most in their name and description."""
    return replace(one, name=other.name, description=other.description) == other


def stale_labels(
    file: RuleFile, settings: Settings, rules: Rules, load: Callable[[str], Rules]
) -> Iterator[Problem]:
    files = [find(name, "variant") for name in shipped("variant")]
    if any(file.content == other.content for other in files):
        return
    # Only a file that could match is loaded, since each takes some milliseconds.
    words = rules.description.encode()
    originals = [load(it.label) for it in files if it.label == rules.name or (words and words in it.content)]
    for original in originals:
        if is_same_game(rules, original):
            continue
        if rules.name == original.name:
            yield settings.place(("name",)).problem(
                f"these rules differ from the shipped {original.name}, but still have its name, "
                "which players' statements show. Give them a name of their own"
            )
        if rules.description == original.description:
            yield settings.place(("description",)).problem(
                f"these rules differ from the shipped {original.name}, but still have its description, "
                f"{quoted(rules.description)}. Say what they are now"
            )
