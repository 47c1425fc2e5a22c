"""Each office command, with no service, beside the service that holds its log, and by --url."""

import re
import shlex
import shutil
from contextlib import ExitStack, chdir

import pyotp
import pytest
from click.testing import CliRunner

from housebook.audit.log.notes import Signer
from housebook.cli.main import main
from support.by_hand import by_hand, record
from support.casino import PASSWORD, Casino, entries_of
from support.service import ServerProcess
from support.surface import leaf_commands

# Who types it, the exit status, and the command. They run in order, on one log for each way.
DAY = """
auditor   0 key
auditor   0 key --json
auditor   0 checkpoint
auditor   0 digest -o digest.json
auditor   0 digest --against digest.json --json
auditor   0 verify
dealer    2 verify
auditor   0 comply --profile rules/profile.yaml --day 2026-03-01 --pack now.zip --page now.html
auditor   2 comply --profile malta --day never
auditor   0 check sign-off 2 cameras --note "All six work"
dealer    2 check sign-off 2 cameras --note Why
auditor   0 check show 2
auditor   0 check pack 2 -o kept.zip
auditor   2 check pack 1 -o kept.zip
auditor   1 verify --key rules/other.pub --json
auditor   2 check acknowledge 4 --reason Mine
manager1  0 check acknowledge 4 --reason "Another casino's key"
auditor   0 check list
admin     0 upgrade
manager1  2 upgrade
admin     0 user add Night --role dealer --table main --table nowhere
admin     0 user add till --role wallet --no-password --json
admin     2 user add night --role dealer
manager1  2 user add other --role dealer --json
nobody    2 user add other --role dealer
admin     0 user assign night --table main
night     0 user password night
night     2 user password admin
admin     0 token create night
admin     0 token create --json --request-id once
admin     2 token create --json --request-id once
admin     0 token revoke TOKEN
admin     2 token revoke nonsense
night     0 second-factor enrol
night     2 user password night
admin     0 second-factor reset night --reason "Lost phone"
admin     2 second-factor require dealer
admin     0 second-factor require dealer --tokens keep
night     2 user password night
auditor   0 second-factor list
admin     0 second-factor waive dealer --json
admin     0 token create night --label "Pit 1" --expires 2089-01-01
admin     2 token create night --expires 2020-01-01
admin     0 user disable night --reason Left
night     2 user password night
auditor   0 user list
auditor   0 token list --json
manager1  0 change propose rules/vip.yaml --table vip --reason "New room"
manager1  2 change propose rules/broken.yaml --table vip --reason Why
auditor   2 change propose showdown-five --table vip --reason Why
auditor   0 change show C3
auditor   0 change show C3 --wait --json
auditor   2 change show C99
manager1  2 change approve C3
manager2  0 change approve C3 --request-id approval
manager2  0 change approve C3 --request-id approval --json
manager2  2 change approve C3
manager1  0 change rollback --table main --at "2099-01-01 06:00" --json
manager2  0 change reject C4 --reason No
manager1  0 change rollback --table main
manager1  0 change cancel C5 --json
auditor   0 change list
auditor   0 change list --last 2 --json
auditor   0 rules show --table vip
auditor   0 rules diff showdown-five --table vip --json
manager1  0 table limits vip --min 25 --max 30 --reason Saturday
manager1  2 table limits vip --max 100000
manager1  0 table limits vip --reset
manager1  0 table suspend vip --reason "A complaint"
manager1  2 table suspend vip --reason Again
auditor   2 table resume vip
manager1  0 table resume vip --json
manager1  0 table close vip --reason Shut
auditor   0 table list
auditor   0 table list --json
auditor   0 table history
auditor   2 table history nowhere
auditor   0 meter open grand --amount 200 --currency USD --reason "From the old system"
manager1  0 change approve A1
manager1  0 meter correct grand --amount -1.50 --reason Slip --json
manager1  0 meter move grand --to other --reason Merged
auditor   0 meter list
manager1  0 rounds void main-3 --reason "The game server failed"
manager1  2 rounds void main-3 --reason Again --json
auditor   0 rounds adjust main-1 --seat 1 --amount 2.50 --reason "Complaint 17" --player-note Sorry
auditor   0 rounds adjust main-1 --seat 1 --amount 2.50 --reason "Complaint 17" --json
auditor   2 rounds adjust main-1 --seat 1 --amount lots --reason Why
auditor   0 rounds find --player p1 --chain
auditor   0 rounds find --last 1 --json --csv found.csv
auditor   2 rounds find --table nowhere
auditor   0 replay main-1 MAIN-2
auditor   0 replay main-1 --json
auditor   2 replay main-99
auditor   2 replay main-1 --origin housebook/nowhere
auditor   0 dispute statement main-1 --seat 1 --lang de -o statement.html
auditor   2 dispute statement main-1 --seat 5 -o statement.html --json
auditor   0 dispute export main-1 -o main-1.json --json
auditor   0 report jackpots --chain -o jackpots.xlsx
auditor   0 report voids -o voids.csv --json
auditor   2 report voids --day never
auditor   0 report surveillance -o watch.html --json
auditor   2 rng test
auditor   2 rng test --table pit
auditor   0 rounds correct pit-1 --seat 1 --cards "Js Jh Jd 4c 9s" --reason "See the video"
auditor   2 rounds correct main-1 --dealer "3s 3h Kd 8c 5d" --reason Why --json
manager1  1 reconcile --record pit night.csv --dry-run
dealer    1 reconcile --record pit night.csv -o paid.csv
manager1  1 reconcile --record pit night.csv --json
manager1  2 reconcile --record main night.csv
auditor   2 reconcile --record pit night.csv
auditor   0 complaint open main-2 --seat 1 --category payout --reference ZD-1 --due 2999-01-01
auditor   2 complaint open main-2 --seat 1 --category cards --json
auditor   0 complaint decide K1 --uphold --amount 5 --reason Froze
manager1  2 complaint decide K1 --reject --reason Again
auditor   0 complaint show k1
auditor   0 complaint list --open
auditor   0 complaint list --chain --json
admin     0 backup -o copy.db
admin     2 backup -o copy.db
manager1  2 backup -o other.db
admin     0 user disable till --reason Replaced
"""
STEPS = [line.split(maxsplit=2) for line in DAY.strip().splitlines()]

TOO_SMALL = "rng test"  # its verdict on so few rounds has the status of a refusal

# They have a --db, and no service could do their work.
NOT_THROUGH_A_SERVICE = {"init", "serve", "play", "mirror", "second-factor recover"}
UNLIKE_UNDER_A_SERVICE = {"rollover"}  # see tests/server/test_live_rollover.py

FILES = {
    "night.csv": "round,ante,player,dealer,decision,net\n7,10,Js Jh 4d 4c 9s,3s 3h Kd 8c 2d,bet,40\n",
    "rules/profile.yaml": "name: own\nchecks: {}\n"
    "manual: {cameras: {title: Cameras, clause: Ours, mark: own, how: Look at each.}}\n",
    "rules/other.pub": str(Signer("other", bytes(32)).verifier),
    "rules/vip.yaml": "name: vip\nextends: shared/house.yaml\n",
    "rules/shared/house.yaml": "name: house\nextends: showdown-five\nante: {min: 20, max: 40}\n",
    "rules/broken.yaml": "name: broken\nextends: vip.yaml\nante: {min: many}\n",
}
# What differs between any two runs: the clock, what is drawn at random, and how the log was named.
_VARYING = re.compile(
    r"20[2-8]\d-\d\d-\d\d[T ][\d:.]+(Z| CES?T)?|hb_\w+|\b[0-9a-f]{12}\b(?!\))|http://[\d.:]+|\S*casino\.db"
    r'|(\w{4}-){3}\w{4}|root:?[ ,][0-9a-f]{64}|"root": "\w+"|"last_used": [^,}]+'
)

# With no service these start no writer, so their sign-in is logged later and the head that they name differs.
WITH_NO_WRITER = ("verify", "comply", "check sign-off", "check acknowledge", "backup")
_HEAD = re.compile(r'\d+ entries|"(entries|size)": \d+|[\w+/]{43}=|(?<=  )\d\d(?=   )')


class Way:
    def __init__(self, folder, tokens, *where):
        self.folder, self.tokens, self.where = folder, tokens, where
        for name, text in FILES.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)

    def run(self, user, typed):
        env = {"HOUSEBOOK_PASSWORD": PASSWORD, "HOUSEBOOK_NEW_PASSWORD": PASSWORD}
        env |= {"HOUSEBOOK_NEW_SECRET": "A" * 32, "HOUSEBOOK_NEW_CODE": pyotp.TOTP("A" * 32).now()}
        env["HOUSEBOOK_TOKEN"] = token = None if typed.startswith(WITH_NO_WRITER) else self.tokens.get(user)
        named = () if token else ("--user", user)
        with chdir(self.folder):
            done = CliRunner().invoke(main, [*shlex.split(typed), *self.where, *named], env=env)
        said = (_VARYING.sub("~", text) for text in (done.stdout, done.stderr))
        if typed.startswith((*WITH_NO_WRITER, "check ")):
            said = (_HEAD.sub("~", text) for text in said)
        outputs = re.findall(r"(?:-o|--csv|--page|--pack) (\S+)", typed)
        return done.exit_code, *said, {name: self._written(name) for name in outputs}

    def _written(self, name):
        """Whether the file is on the command's own machine, and if it is a CSV file, what it says."""
        file = self.folder / name
        return file.exists() and (file.suffix != ".csv" or _VARYING.sub("~", file.read_text("utf-8")))


@pytest.fixture(scope="module")
def days(tmp_path_factory):
    """For each way, what each step printed, and the entries that the day left."""
    top = tmp_path_factory.mktemp("ways")
    (top / "alone").mkdir()
    with Casino(top / "alone") as casino:
        casino.floor.office.propose("manager1", by_hand(), (), ["main", "pit"], "Opening night")
        casino.floor.office.approve("manager2", "C1")
        casino.floor.staff.assign("admin", "dealer", ["pit"])
        record(casino, table="pit")
        patient = top / "patient.yaml"  # its open round must outlast the day, on any machine
        patient.write_text(
            "name: patient\nextends: caribbean-stud\ntimeout: {seconds: 86400, action: fold}\n"
        )
        casino.approve_rules("main", patient)
        casino.play(2)
        casino.start()
        token, _ = casino.floor.staff.create_token("admin", "dealer")
        # A service logs each use of a password, and a command that only reads the files asks for none.
        tokens = {"auditor": casino.floor.staff.create_token("admin", "auditor")[1]}
    logs = {name: shutil.copytree(top / "alone", top / name) / "casino.db" for name in ("beside", "server")}
    with ExitStack() as running:
        services = {name: running.enter_context(ServerProcess(log)) for name, log in logs.items()}
        ways = {
            "alone": Way(top / "alone", tokens, "--db", "casino.db"),
            "beside": Way(top / "beside", tokens, "--db", "casino.db"),
            "server": Way(top / "elsewhere", tokens, "--url", services["server"].url),
        }
        printed = {
            name: [way.run(user, typed.replace("TOKEN", token)) for user, _, typed in STEPS]
            for name, way in ways.items()
        }
    return printed, {name: entries_of(top / name / "casino.db") for name in ways}


def test_each_command_prints_the_same_ends_the_same_and_leaves_the_same_entries(days):
    printed, entries = days
    for (user, status, typed), alone, beside, by_url in zip(STEPS, *printed.values(), strict=True):
        assert alone[0] == int(status) and "A fault in" not in alone[2], (user, typed, alone)
        assert alone[0] == 2 or all(alone[3].values()), (user, typed)
        assert beside == alone, (user, typed)
        assert by_url == alone, (user, typed)
    alone, beside, by_url = (
        [(type(entry), entry.by, getattr(entry, "files", None)) for entry in log] for log in entries.values()
    )
    assert alone == beside == by_url
    sent = [[file.name for file in files] for _, _, files in by_url if files]
    assert sent == [["vip.yaml", "house.yaml", "showdown-five"]]


def test_every_command_that_takes_a_log_is_tried_in_three_ways():
    with_a_log = {
        name for name, command in leaf_commands() if any("--db" in it.opts for it in command.params)
    }
    passing = [f"{typed} " for _, status, typed in STEPS if status != "2" or typed.startswith(TOO_SMALL)]
    tried = {name for name in with_a_log if any(typed.startswith(f"{name} ") for typed in passing)}
    assert with_a_log - tried - NOT_THROUGH_A_SERVICE - UNLIKE_UNDER_A_SERVICE == set()
