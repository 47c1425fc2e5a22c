"""What a table is told of a round that it dealt by hand: the usual view, with each seat's account."""

from collections.abc import Sequence

from msgspec.structs import asdict, replace

from housebook import games
from housebook.audit.controls.proposals import Adjustment
from housebook.audit.controls.standing import Standing
from housebook.audit.disputes import owed
from housebook.audit.disputes.replay import Replay, replay_entries
from housebook.audit.log.entries import AnyEntry, RoundPaid
from housebook.audit.log.records import require_seat
from housebook.engine.cards import UNKNOWN
from housebook.engine.errors import Damage, Refusal
from housebook.engine.hints import Hint, Hinted
from housebook.engine.round import BOARD
from housebook.games.by_hand import deck_of, known_upcard
from housebook.games.view import RoundView, view


class RecordedView(RoundView, frozen=True):
    standing: Standing
    owed: list[int]  # by seat, after approved adjustments


def recorded_view(
    origin: str, standing: Standing, viewer: int | None = None, adjusted: Sequence[Adjustment] = ()
) -> RecordedView:
    rules, started, play, result = standing.rules, standing.started, standing.play, standing.result
    deck = (UNKNOWN,) * play.dealt if standing.is_misdeal else deck_of(result)
    seen = replace(
        view(rules, play, deck, result, viewer),
        upcard=known_upcard(rules, len(play.stakes), deck),
        board=() if UNKNOWN in games.plan(rules, play).hand(BOARD, deck) else result.board,
    )
    return RecordedView(
        **asdict(seen),
        origin=origin,
        round=started.round,
        status="void" if standing.is_misdeal else "settled",
        rules_hash=started.rules,
        commitment="",
        client_seed="",
        currency=rules.currency,
        deadline=None,
        standing=standing,
        owed=[standing.owed(seat, owed.dated(adjusted, seat)) for seat in range(1, len(play.stakes) + 1)],
    )


def sound_standing(replayed: Replay) -> Standing:
    name = replayed.started.round
    if not replayed.started.by_hand:
        raise Refusal(
            "wrong_dealing", f"{name} was dealt from a seed. Only an adjustment corrects such a round."
        )
    if replayed.findings or replayed.standing is None:
        raise Damage("replay_differs", Hinted(f"{name} does not replay as recorded. ", Hint.VERIFY))
    return replayed.standing


def logged_view(
    origin: str, replayed: Replay, viewer: int | None = None, until: AnyEntry | None = None
) -> RecordedView:
    """As it stands, or as it stood after the request that made the entry `until`."""
    standing = sound_standing(replayed)
    if viewer is not None:
        require_seat(replayed.started, viewer)
    adjusted = owed.approved(owed.adjustments(replayed), replayed.rules.currency)
    if until is not None:
        count = standing.sequels.index(until) + 1 if isinstance(until, RoundPaid) else bool(standing.prize)
        then = standing.sequels[:count]
        entries = [*replayed.decisions, standing.ended, *then]
        standing = sound_standing(replay_entries(replayed.rules, replayed.started, entries))
        adjusted = [
            (made, it)
            for made, it in adjusted
            if it.approved and (it.approved.time, it.approved.seq or 0) < (until.time, until.seq)
        ]
    return recorded_view(origin, standing, viewer, adjusted)
