"""The page that checks a dispute file in a browser, put together from audit/disputes/standalone/page/."""

import re
from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any

from housebook.audit.log.notes import Verifier
from housebook.audit.log.policy import Policy
from housebook.engine.cards import JOKER, PACK
from housebook.language.words import Words, catalog
from housebook.present.games.cards import face
from housebook.present.pages import render

# In the order in which they load. Each goes into the page as it is written.
SCRIPTS = (
    *("findings", "json", "shapes", "bytes", "shake256", "signatures"),
    *("cards", "ranking", "wagers", "side_bets", "playable", "caribbean", "showdown", "banked"),
    *("format", "by_hand", "standing", "replay", "check", "pasted"),
    *("elements", "words", "show_round", "show_rules", "show_report", "main"),
)
LANGUAGE_NAMES = {"en": "English", "de": "Deutsch", "es": "Español", "uk": "Українська"}

_MESSAGE = re.compile(r'\bN?_\(\s*"([^"]+)"')


def checker_page(keys: Sequence[Verifier] = (), policy: Policy | None = None) -> bytes:
    """With `keys`, a file must be signed by one of them. With `policy`, it must meet that too."""
    folder = files("housebook.audit.disputes.standalone") / "page"
    scripts = {f"{name}.js": "\n" + (folder / f"{name}.js").read_text(encoding="utf-8") for name in SCRIPTS}
    style = f"\n{render('cards.css')}\n{render('checker.css')}\n"
    messages = {message for source in scripts.values() for message in messages_in(source)}
    all_words = [Words(language) for language in LANGUAGE_NAMES]
    settings = {
        "trust": {"keys": list(map(str, keys)), "policy": policy and _policy_json(policy)},
        "languages": {words.language: _words_json(words, messages) for words in all_words},
    }
    content_policy = (
        f"default-src 'none'; script-src {' '.join(map(_hashed, scripts.values()))}; "
        f"style-src {_hashed(style)}; img-src data:; base-uri 'none'; form-action 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    )
    return render(
        "checker.html",
        content_policy=content_policy,
        style=style,
        scripts=scripts,
        settings=settings,
        names=LANGUAGE_NAMES,
        all_words=all_words,
        face=face,
    ).encode()


@cache
def plain_checker_page() -> bytes:
    """As the service hands it out. A key that came from the casino with the page would prove nothing."""
    return checker_page()


def messages_in(script: str) -> list[str]:
    """The texts given to `_` or `N_`, as in Python."""
    return _MESSAGE.findall(script)


def _hashed(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


def _policy_json(policy: Policy) -> dict[str, Any]:
    """Without its URLs and comments, which the page has no use for."""
    return {
        "logs": list(map(str, policy.logs)),
        "witnesses": [{"name": witness.name, "key": str(witness.key)} for witness in policy.witnesses],
        "groups": [group._asdict() for group in policy.groups],
        "quorum": policy.quorum,
    }


def _words_json(words: Words, messages: set[str]) -> dict[str, Any]:
    translated = catalog(words.language).items()
    return {
        "messages": {
            f"{context or ''}|{text}": own for (context, text), own in translated if text in messages
        },
        "faces": {card or "back": face(card, words) for card in (*PACK, JOKER, None)},
        "decimal": words.number("."),
    }
