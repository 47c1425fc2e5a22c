"""Write a release's fixtures, once: `python tests/release/freeze.py 1.1 /srv/casino`.

They are made in the folder that is named, since a few record their own place, and are then moved to
tests/released/. Earlier ones are never touched.
"""

import json
import os
import shutil
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from housebook import games
from housebook.audit.log.layout import layout_for
from housebook.audit.log.reader import read
from housebook.engine.round import Move, Stake
from housebook.floor.live_rollover import roll_over_live
from housebook.rules.loader import shipped_variants
from support.by_hand import by_hand, record, seat
from support.casino import PASSWORD, Casino, as_rules, played
from support.commands import one_json, run, run_json
from support.every_game import LIVELY_BOARD, NO_DECISIONS, every_game
from support.every_kind import EVERYTHING, every_kind
from support.mirrors import mirrored
from support.phones import Phone
from support.rule_files import PAYTABLE
from support.wallets import feed_of
from support.witness import Witness, cosign, policy_file

RELEASED = Path(__file__).parents[1] / "released"
SPELLINGS = """\
name: spellings
game: caribbean
currency: JPY
ante: {<<: {min: 500, max: 50000}, max: 10000}
paytable:
  name: as-typed
  odds: stake_first
  pays: {Royal Flush: 1:100, Straight Flush: 1:50, Four of Kind: 1:20, Full House: 1:7, Flush: 1:5,
         Straight: 1:4, Three of a Kind: 1:3, Two Pair: 2:5, Pair: 1:1, Ace & King: 1:1}
"""
OWN_GAME = """\
name: own-game
game: banked
ante: {min: 5, max: 200}
cards: {seat: 3, dealer: 3, board: 2}
dealer_qualifies: pair_of_fives
wagers:
  ante: {stake: 1, win: {straight: 1 to 1}, no_game: push, bonus: {straight_flush: 20, four_of_a_kind: 10}}
  sail: {label: {en: Sail, uk: Вітрило}, win: 1 to 1}
streets:
  - {board: 0, wager: sail, raise: [2], otherwise: check}
  - {board: 1, wager: sail, raise: [1], otherwise: fold}
"""
# Rounds whose dispute files are kept, beside the first of each shipped game.
DISPUTED = {
    "casino.db": ("main-2", "cards-1", "pit-1", "pit-2", "pit-3", "pit-4", "pit-5"),
    "games/casino.db": ("board-1", "flat-1", "ride-2", "ride-3"),
}


def logs():
    for number, name in enumerate(shipped_variants(), 1):
        rules = as_rules(name)
        side_bets = {
            bet: limits.min
            for bet, limits in {name: offer.limits for name, offer in games.side_bets(rules).items()}.items()
        }
        # Apart, since `comply` would spend minutes on the mathematics of the banked games.
        log = Path("variants.db" if layout_for(rules) == 1 else "banked.db")
        played(log, rules, 5, table=f"t{number}", seats=3, side_bets=side_bets)
    every_kind(Path())
    Path("games").mkdir()
    every_game(Path("games"))
    Path("test.db").unlink()
    for ending in ("key", "head", "secrets", "retired"):
        for private in list(Path().rglob(f"*.{ending}")):
            private.unlink()


def dispute_files():
    (folder := Path("disputes")).mkdir()
    firsts = {log: [it for it in rounds_of(log) if it.endswith("-1")] for log in ("variants.db", "banked.db")}
    keys = {}
    for log, rounds in (firsts | DISPUTED).items():
        for round_id in rounds:
            file = folder / f"{log.removesuffix('.db').replace('/', '-')}-{round_id}.json"
            run("dispute", "export", "--db", log, round_id, "-o", file)
            keys[str(file)] = str(Path(log).with_suffix(".pub"))
    return keys


def running_casino():
    """Witnessed, mirrored and rolled over while it played. Its keys and secrets guard nothing else."""
    (folder := Path("running")).mkdir()
    first, second, copy = folder / "casino.db", folder / "next.db", folder / "mirror" / "copy.db"
    copy.parent.mkdir()
    with Casino(folder) as casino, Witness("witness", first) as witness:
        policy = policy_file(folder, witness)
        casino.approve_rules("main", "ultimate-texas-holdem")
        casino.approve_rules("pit", by_hand("casino-holdem"))
        _, token = casino.floor.staff.create_token("admin", "dealer")
        phone = Phone(casino, "auditor")
        casino.play(2, stakes=[Stake("p1", 500, reference="bet-1")], player="always-bet")
        hand = seat("As Ad", ["raise:2"], paid="5")
        record(casino, hand, table="pit", dealer="Kc Kd", board="2h 7s 9d Jc 3c", number=41)
        cosign(first, policy)
        mirrored(first, copy)
        cursor = feed_of(first)["cursor"]
        casino.play(1, player="always-bet")
        casino.path = second
        roll_over_live(casino.floor, "admin", second)
        witness.trust(second)
        round_id = casino.start()
        view = casino.floor.tables.decide("dealer", round_id, Move(1, "check"), request_id="check")
        cosign(second, policy)
    policy.write_text(policy.read_text().replace(f" {witness.url}", ""))
    first.with_suffix(".pub").write_bytes(run("key", "--db", first).stdout_bytes)
    run("dispute", "export", "--db", first, "main-1", "-o", folder / "cosigned.json")
    signed_in = {"HOUSEBOOK_PASSWORD": PASSWORD}
    run("verify", "--db", second, "--chain", "--user", "manager1", env=signed_in)
    return {
        "password": PASSWORD,
        "token": token,
        "second_factor": phone.secret,
        "round": round_id,
        "hand": view.seats[0].hand.cards,
        "cursor": cursor,
        "movements": feed_of(second, cursor)["items"],
    }


def open_round():
    """Its keys, password and token guard nothing but this file."""
    (folder := Path("open")).mkdir()
    with Casino(folder) as casino:
        casino.approve_rules("main", "oasis")
        _, token = casino.floor.staff.create_token("admin", "dealer")
        casino.floor.tables.decide(
            "dealer", casino.start(seats=2), Move(1, "exchange", (2,)), request_id="draw"
        )
        hands = [
            casino.floor.tables.view("dealer", "main-1", seat).seats[seat - 1].hand.cards for seat in (1, 2)
        ]
    return {"password": PASSWORD, "token": token, "hands": hands}


def rule_files():
    (folder := Path("rules")).mkdir()
    texts = {f"from-{name}.yaml": f"name: ours\nextends: {name}\n" for name in shipped_variants()}
    texts |= {"everything.yaml": EVERYTHING, "spellings.yaml": SPELLINGS, "vip.yaml": PAYTABLE}
    texts |= {"own-game.yaml": OWN_GAME, "lively-board.yaml": LIVELY_BOARD, "flat.yaml": NO_DECISIONS}
    texts["by-hand.yaml"] = "name: by-hand\nextends: own-game.yaml\ndealt: by_hand\n"
    texts["vip-room.yaml"] = "name: vip-room\nextends: from-oasis.yaml\npaytable: vip.yaml\n"
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    run("rules", "new", folder / "copied", "--from", "caribbean-stud-progressive")
    return {file.name: one_json("rules", "validate", file)["hash"] for file in sorted(folder.iterdir())}


def rounds_of(log):
    return read(Path(log), lambda opened: [row[0] for row in opened.db.execute("SELECT round FROM rounds")])


def facts(log):
    for command, ending in (("key", ".pub"), ("checkpoint", ".checkpoint")):
        log.with_suffix(ending).write_bytes(run(command, "--db", log).stdout_bytes)
    rounds = rounds_of(log)
    replays = run_json("replay", "--db", log, *rounds) if rounds else []
    return {
        "entries": one_json("verify", "--db", log)["entries"],
        "nets": {told["round"]: [seat["net"] for seat in told["seats"]] for told in replays},
    }


if __name__ == "__main__":
    target, folder = RELEASED.resolve() / sys.argv[1], Path(sys.argv[2]).resolve()
    if target.exists():
        sys.exit(f"{target} is released, and is never written again.")
    folder.mkdir()
    try:
        os.chdir(folder)
        logs()
        expected = {"logs": {str(log): facts(log) for log in sorted(Path().rglob("*.db"))}}
        expected |= {"open": open_round(), "rules": rule_files()}
        expected |= {"disputes": dispute_files(), "running": running_casino()}
        run("dispute", "export", "--db", "casino.db", "main-1", "-o", "dispute.json")
        run("digest", "--db", "casino.db", "-o", "digest.json")
        Path("profile.yaml").write_bytes(run("comply", "--print-profile", "gli-19").stdout_bytes)
        Path("expected.json").write_text(json.dumps(expected, indent=1) + "\n")
        shutil.copytree(folder, target)
    finally:
        shutil.rmtree(folder)
