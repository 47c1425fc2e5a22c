"""The check of a dispute file, in words and as JSON."""

from collections.abc import Iterator
from typing import Any

from housebook.audit.disputes.dispute_file import DisputeResult
from housebook.audit.log.entries import RoundVoided
from housebook.audit.log.times import stamp_ms
from housebook.engine.hints import Hint, Hinted
from housebook.language.plurals import counted
from housebook.language.sections import Line
from housebook.present.disputes.replay_reply import story_json
from housebook.present.disputes.story import story_lines
from housebook.present.replies import as_plain


def unproved(checked: DisputeResult) -> dict[str, str]:
    """What one round's file cannot show, by a stable code."""
    left = {
        "key": Hinted("That the key is the casino's. ", Hint.GIVE_KEY),
        "one_history": "That the casino keeps no second history: no quorum of witnesses was checked.",
        "rules_in_force": "That these rules were approved, and were the ones in force at the table.",
        "adjustments": "That no later adjustment corrects this round.",
        "opening_meter": "That the opening meter of any jackpot was right.",
        "seed_source": "Where the seed came from: the file holds no shift key.",
        "inputs": "That the stakes, decisions and times are true: they are the casino's signed word.",
    }
    if checked.replay and checked.replay.started.by_hand:
        del left["seed_source"]
        left["shuffle"] = (
            "The shuffle, and that these were the cards: they were dealt by hand, and are the table's word."
        )
        left["sequels"] = "That no other payment, decision on a prize or correction of a card followed."
    if checked.replay and isinstance(checked.replay.ended, RoundVoided):
        left["void_cause"] = "That the casino had good cause to void the round."
    if checked.anchored:
        del left["key"]
    if _witnessed_at(checked):
        del left["one_history"]
    return left


def _witnessed_at(checked: DisputeResult) -> str | None:
    time = checked.witnessed.quorum_time if checked.witnessed else None
    return stamp_ms(1000 * time) if time else None


def _witness_lines(checked: DisputeResult) -> Iterator[Line]:
    if checked.witnessed is None:
        if checked.cosigners:
            count = counted(len(checked.cosigners), "other signature")
            yield Line(f"  The head has {count}, which only a witness policy can check.")
        return
    if at := _witnessed_at(checked):
        yield Line(
            f"  It has the quorum, as at {at}. It is cosigned by {', '.join(checked.witnessed.times)}."
        )
        for name, why in checked.witnessed.rejected.items():
            yield Line(f"  The witness {name} is not counted: {why}.", "warn")
    for found in checked.findings:
        if found.code in ("no_quorum", "log_not_in_policy"):
            yield Line(f"  {found.code}: {found.message}", "fail")


def checked_json(checked: DisputeResult) -> dict[str, Any]:
    created, replay = checked.created, checked.replay
    return {
        "ok": checked.ok,
        "findings": [as_plain(finding) for finding in checked.findings],
        "round": checked.round,
        "anchored": checked.anchored,
        "mode": created.mode if created else None,
        "origin": checked.head.origin if checked.head else None,
        "key_fingerprint": checked.verifier.fingerprint if checked.verifier else None,
        "witnesses": list(checked.witnessed.times) if checked.witnessed else None,
        "witnessed_at": _witnessed_at(checked),
        "unproved": [{"code": code, "message": message} for code, message in unproved(checked).items()],
        "replay": story_json(replay, created) if replay and created else None,
    }


def checked_lines(checked: DisputeResult) -> Iterator[Line]:
    if checked.replay and checked.created and checked.head and checked.verifier:
        yield from story_lines(checked.replay, checked.created)
        whose = "the key that was given" if checked.anchored else "the key that the file itself names"
        yield Line("")
        yield Line("Signature", "heading")
        yield Line(f"  Every entry is among the {checked.head.size} of {checked.head.origin}.")
        yield Line(f"  Their head is signed by {whose}, with the fingerprint")
        yield Line(f"  {checked.verifier.fingerprint}")
        yield from _witness_lines(checked)
        yield Line("")
        yield Line("Left unproved", "heading")
        yield from (Line(Hinted("  ", message)) for message in unproved(checked).values())
        yield Line("")
    else:
        yield from (Line(f"{found.code}: {found.message}", "fail") for found in checked.findings)
    if checked.ok and checked.replay and (standing := checked.replay.standing):
        said = f"OK: {checked.round} is signed. Dealt by hand: its payout is proved, and its shuffle is not."
        if standing.due != standing.paid or standing.is_prize_refused:
            yield Line(f"{said} But it shows a seat that was not paid what the rules give.", "warn")
        else:
            yield Line(said, "pass")
    elif checked.ok:
        yield Line(
            f"OK: {checked.round} is signed, and was dealt and paid by the rules that it names.", "pass"
        )
    else:
        count = len(checked.findings)
        yield Line(f"FAILED: {counted(count, 'finding')}.", "fail")
