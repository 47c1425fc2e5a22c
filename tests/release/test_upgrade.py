"""The upgrade in docs/operators.md, performed on a casino that release 1.0's own code has run."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from housebook.audit.verification.verify import verify_logs
from support.casino import PASSWORD
from support.commands import run
from support.other_versions import released
from support.service import HOUSEBOOK, ServerProcess, ok
from support.wallets import by_seat, drain, owed

MANUAL = (Path(__file__).parents[2] / "docs" / "operators.md").read_text(encoding="utf-8")
SECTION = MANUAL.partition("## Upgrade from 1.0")[2].partition("\n## ")[0]

SEATS = [{"player": "p1", "ante": "5"}, {"player": "p2", "ante": "5"}]
OPEN_A_CASINO_AND_A_ROUND = f"""
import housebook, pathlib
from click.testing import CliRunner
from housebook.cli.main import main

def run(typed):
    done = CliRunner().invoke(main, [*typed.split(), "--db", "casino.db"])
    assert done.exit_code == 0, done.output
    return done.stdout

run("init --operator Harbour --timezone Europe/Malta --admin admin")
pathlib.Path("casino.pub").write_text(run("key"))
run("user add manager1 --role manager --user admin")
run("user add manager2 --role manager --user admin")
run("user add game --role dealer --table main --no-password --user admin")
run("change propose showdown-five --table main --reason Opening --user manager1")
run("change approve C1 --user manager2")
token = run("token create game --user admin").strip()
with housebook.open_log("casino.db", token=token) as dealer:
    print(token, dealer.start_round("main", {SEATS}, request_id="by 1.0")["commitment"])
"""


def test_a_casino_of_1_0_is_upgraded_by_the_manual_and_plays_on(tmp_path, monkeypatch):
    (site := tmp_path / "1.0").mkdir()
    (folder := tmp_path / "casino").mkdir()
    old, path = released(site), folder / "casino.db"
    for name in ("HOUSEBOOK_PASSWORD", "HOUSEBOOK_NEW_PASSWORD"):
        monkeypatch.setenv(name, PASSWORD)
    with_1_0, after_installing, when_sure = re.findall(r"^```bash\n(.*?)^```$", SECTION, re.M | re.S)

    def shell(script, *housebook, **env):
        script = f'housebook() {{ {shlex.join(map(str, housebook))} "$@"; }}\n{script}'
        done = subprocess.run(
            ["bash", "-ec", script],
            cwd=folder,
            env=os.environ | env,
            input=b"",
            capture_output=True,
            check=False,
        )
        assert done.returncode == 0, done.stderr

    main_of_1_0 = sys.executable, "-P", "-c", "from housebook.cli.main import main; main()"
    opened = old.python("-c", OPEN_A_CASINO_AND_A_ROUND, cwd=folder)
    assert opened.returncode == 0, opened.stderr
    token, commitment = opened.stdout.split()

    shell(with_1_0, *main_of_1_0, PYTHONPATH=str(site))
    shell(after_installing, HOUSEBOOK)
    with ServerProcess(path) as server:
        dealer = server.client(token, "/api/v1")
        view = ok(dealer.post("/tables/main/rounds", json={"seats": SEATS, "request_id": "by 1.0"}))
        assert (view["round"], view["commitment"]) == ("main-1", commitment)
        while view["turn"]:
            view = ok(
                dealer.post(
                    "/rounds/main-1/decisions", json={"seat": view["turn"], "action": view["options"][0]}
                )
            )
        assert old.must("verify", "--db", path)["rounds"] == 1, "there is still a way back"

        shell(when_sure, HOUSEBOOK)
        run("rollover", "--db", path, "--user", "admin")
        assert ok(dealer.post("/tables/main/rounds", json={"seats": SEATS}))["round"] == "main-2"
        items, _ = drain(server.client((folder / "wallet.token").read_text().strip(), "/api/v1"))
    assert by_seat(item for item in items if item["round"] == "main-1") == owed(path) != {}
    logs = [folder / "before-upgrade.db", path, folder / "casino.2.db"]
    assert all(verdict.ok for verdict in verify_logs(logs))
    for log in logs[1:]:
        assert old.run("verify", "--db", log)[1]["error"]["code"] == "newer_format"
