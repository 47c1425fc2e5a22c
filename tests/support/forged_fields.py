"""Every way of changing one field of a JSON document a little."""

_WORDS = (
    ("fold", "bet", "call", "check", "ride", "withdraw", "exchange"),
    ("win", "lose", "push", "lost", "no_game"),
    ("pair", "high_card", "flush", "ace_king", "five_of_a_kind"),
    ("five_card", "three_card"),
    ("round.settled", "round.voided", "round.decided"),
    ("change.approved", "change.rejected", "change.cancelled"),
    ("foul_deck", "wrong_count"),
    ("As", "2c", "JK", "??"),
)
# Fields that are left out where they have their default, by a field that they stand beside.
_ABSENT = {
    "action": {"automatic": True, "show": True, "multiple": 2, "places": [1], "position": 15},
    "net": {"withheld": 1, "envy": 1, "odds": [1, 1], "dropped": [1, 2], "category": "pair"},
    "contributions": {"new": True, "released": 1, "reserved": 0},
    "positions": {"upcard": "As", "client_seed": "x", "by_hand": {"dealt_at": "2026-03-01T12:00:00.000Z"}},
    "result": {"paid": [1], "misdeal": "other", "seed": "0" * 64, "reason": "Why"},
    "semantics": {"dealt": "by_hand", "rake": 1},
    "seq": {"unheard_of": 1},
}


def forgeries(value, path=""):
    """Each is a description, and a changed copy that shares what is unchanged."""
    if path:
        yield from ((f"{path} = {other!r:.60}", other) for other in _others(value) if other != value)
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key} left out", {name: it for name, it in value.items() if name != key}
            yield from ((what, value | {key: it}) for what, it in forgeries(inner, f"{path}.{key}"))
            for name, added in _ABSENT.get(key, {}).items():
                if name not in value:
                    yield f"{path}.{name} added", value | {name: added}
    elif isinstance(value, list):
        for at, inner in enumerate(value):
            for what, it in forgeries(inner, f"{path}[{at}]"):
                if path or isinstance(it, dict):
                    yield what, [*value[:at], it, *value[at + 1 :]]


def _others(value):
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int):
        return [value + 1, value - 1, -value, 0, value + 2**53, value + 0.5]
    if isinstance(value, str):
        like = next((words for words in _WORDS if value in words), _WORDS[-1] if len(value) == 2 else ())
        earlier = (
            [value.replace(":00.", ":01."), value.replace("03-01", "02-30")] if value[-1:] == "Z" else []
        )
        return [value[:-1] + ("1" if value[-1:] == "0" else "0"), "", *like, *earlier]
    if isinstance(value, list):
        return [value[:-1], value[::-1], value + value[-1:]]
    return [None, 1]
