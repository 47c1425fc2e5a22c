"""Write a release's fixtures, once: `python tests/release/freeze.py 1.1`. Earlier ones are never touched."""

import json
import os
import shutil
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from housebook import games
from housebook.audit.log.reader import read
from housebook.engine.round import Move
from housebook.rules.loader import shipped_variants
from support.casino import PASSWORD, Casino, as_rules, played
from support.commands import one_json, run, run_json
from support.every_kind import EVERYTHING, every_kind
from support.rule_files import PAYTABLE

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


def logs():
    for number, name in enumerate(shipped_variants(), 1):
        rules = as_rules(name)
        side_bets = {
            bet: limits.min
            for bet, limits in {name: offer.limits for name, offer in games.side_bets(rules).items()}.items()
        }
        played(Path("variants.db"), rules, 5, table=f"t{number}", seats=3, side_bets=side_bets)
    every_kind(Path())
    for private in (
        *Path().glob("*.key"),
        *Path().glob("*.head"),
        *Path().glob("*.secrets"),
        Path("test.db"),
    ):
        private.unlink()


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
    texts["vip-room.yaml"] = "name: vip-room\nextends: from-oasis.yaml\npaytable: vip.yaml\n"
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    run("rules", "new", folder / "copied", "--from", "caribbean-stud-progressive")
    return {file.name: one_json("rules", "validate", file)["hash"] for file in sorted(folder.iterdir())}


def facts(log):
    for command, ending in (("key", ".pub"), ("checkpoint", ".checkpoint")):
        log.with_suffix(ending).write_bytes(run(command, "--db", log).stdout_bytes)
    rounds = read(log, lambda opened: [row[0] for row in opened.db.execute("SELECT round FROM rounds")])
    replays = run_json("replay", "--db", log, *rounds) if rounds else []
    return {
        "entries": one_json("verify", "--db", log)["entries"],
        "nets": {told["round"]: [seat["net"] for seat in told["seats"]] for told in replays},
    }


if __name__ == "__main__":
    (folder := RELEASED / sys.argv[1]).mkdir(parents=True)
    try:
        os.chdir(folder)
        logs()
        expected = {"logs": {log.name: facts(log) for log in sorted(Path().glob("*.db"))}}
        expected |= {"open": open_round(), "rules": rule_files()}
        run("dispute", "export", "--db", "casino.db", "main-1", "-o", "dispute.json")
        run("digest", "--db", "casino.db", "-o", "digest.json")
        Path("profile.yaml").write_bytes(run("comply", "--print-profile", "gli-19").stdout_bytes)
        Path("expected.json").write_text(json.dumps(expected, indent=1) + "\n")
    except BaseException:
        shutil.rmtree(folder)
        raise
