"""A round worked out again from its seed, rules and decisions, and set against what was recorded."""

from housebook import games
from housebook.audit.controls.state import OnViolation, OpenRound
from housebook.audit.log.entries import RoundEnded, RoundVoided
from housebook.engine import shuffle
from housebook.engine.errors import Refusal
from housebook.engine.round import Hand, Meter, Result
from housebook.engine.rules import Rules
from housebook.games.by_hand import deck_of, known_upcard, misdeal, settle_given


def recompute_result(
    rules: Rules,
    round: OpenRound,
    ended: RoundEnded,
    meter: Meter | None,
    shift_key: bytes | None,
    flag: OnViolation,
) -> Result | None:
    """The engine's own result. No stored card, ranking or payout goes into it."""
    started, void = round.started, type(ended) is RoundVoided
    if started.by_hand and not ended.seed and void == bool(getattr(ended, "misdeal", None)):
        return _from_given_cards(rules, round, ended, meter, flag)
    if started.by_hand or not ended.seed or ended.paid or (void and getattr(ended, "misdeal", None)):
        flag("wrong_dealing", "The round does not end as it began: from a seed, or dealt by hand.")
        return None
    seed = bytes.fromhex(ended.seed)
    if shuffle.commitment(seed) != started.commitment:
        flag("seed_mismatch", "The seed is not the one that was committed to when the round started.")
    if shift_key is not None and shuffle.round_seed(shift_key, started.round) != seed:
        flag("seed_not_from_shift", f"The seed does not come from the key of shift {started.shift}.")
    if round.play.turn is not None and not void:
        return None
    deck = games.cards_out(rules, round.play, seed, started.client_seed)
    if (upcard := games.opening_plan(rules, len(started.seats)).upcard(deck)) != started.upcard:
        flag("card_mismatch", f"The upcard is recorded as {started.upcard}, but the seed gives {upcard}.")
    result = games.settle(rules, round.play, deck, meter, void=void)
    if result != ended.result:
        name_differences(rules, ended.result, result, flag)
    return result


def _from_given_cards(
    rules: Rules, round: OpenRound, ended: RoundEnded, meter: Meter | None, flag: OnViolation
) -> Result | None:
    """The cards that were dealt are the writer's word. No stored ranking or payout goes into it."""
    started, play, upcard = round.started, round.play, None
    if ended.paid and (len(ended.paid) != len(play.stakes) or set(ended.paid) == {None}):
        flag("no_such_seat", "What was paid is not given seat by seat.")
    try:
        if isinstance(ended, RoundVoided):
            hands = {dealt.to: dealt.cards for dealt in ended.result.deal}
            result = misdeal(rules, play, hands, is_foul_deck=ended.misdeal == "foul_deck")
        elif play.turn is None:
            result = settle_given(rules, play, deck := deck_of(ended.result), meter)
            upcard = known_upcard(rules, len(play.stakes), deck)
        else:
            return None
    except Refusal as refusal:
        flag(refusal.code, refusal.message)
        return None
    if upcard != started.upcard:
        flag("card_mismatch", f"The upcard is recorded as {started.upcard}, but the deal gives {upcard}.")
    if result != ended.result:
        name_differences(rules, ended.result, result, flag)
    return result


def recorded_meter(ended: RoundEnded) -> Meter | None:
    """The opening meter on the entry's own word, for a round that is replayed without those before it."""
    move = ended.result.meter
    return move.before if move and not move.new else None


def name_differences(rules: Rules, recorded: Result, worked: Result, flag: OnViolation) -> None:
    source = "the deal" if rules.by_hand else "the seed"
    if recorded.deal != worked.deal:
        was, now = (
            " | ".join(" ".join(dealt.cards) for dealt in result.deal) for result in (recorded, worked)
        )
        if was == now:
            flag("card_mismatch", "The cards are recorded at other positions, or to other seats, than dealt.")
        else:
            flag("card_mismatch", f"The cards are recorded as {was[:300]}, but {source} gives {now}.")
    _compare_hands("The dealer's hand", recorded.dealer, worked.dealer, source, flag)
    if len(recorded.seats) != len(worked.seats):
        flag("payout_mismatch", f"{len(worked.seats)} seats played, but {len(recorded.seats)} were settled.")
    text = rules.currency.text
    for number, (was_paid, due) in enumerate(zip(recorded.seats, worked.seats, strict=False), 1):
        _compare_hands(f"Seat {number}'s hand", was_paid.hand, due.hand, source, flag)
        if (was_paid.outcome, was_paid.net) != (due.outcome, due.net):
            flag(
                "payout_mismatch",
                f"Seat {number} is recorded as {was_paid.outcome}, net {text(was_paid.net)}, "
                f"but the rules give {due.outcome}, net {text(due.net)} {rules.currency.code}.",
            )
        elif was_paid.wagers != due.wagers:
            flag("payout_mismatch", f"Seat {number}'s wagers are not recorded as the rules settle them.")
        if was_paid.shown != due.shown:
            flag("shown_mismatch", f"Seat {number}'s hand is wrongly recorded as shown, or as not shown.")
    if recorded.meter != worked.meter:
        was, now = (
            f"{text(move.before.amount)} to {text(move.after.amount)}" if move else "no move"
            for move in (recorded.meter, worked.meter)
        )
        flag("meter_mismatch", f"The jackpot's record ({was}) is not what the rules give ({now}).")


def _compare_hands(
    whose: str, recorded: Hand | None, worked: Hand | None, source: str, flag: OnViolation
) -> None:
    if recorded == worked:
        return
    if recorded is None or worked is None or recorded.cards != worked.cards:
        was, now = (" ".join(hand.cards) if hand else "none" for hand in (recorded, worked))
        flag("card_mismatch", f"{whose} is recorded as {was[:60]}, but {source} gives {now}.")
    else:
        flag(
            "ranking_mismatch",
            f"{whose} is ranked as {recorded.category} ({recorded.strength:#x}), "
            f"but it is {worked.category} ({worked.strength:#x}).",
        )
