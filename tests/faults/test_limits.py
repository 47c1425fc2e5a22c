"""Each row of docs/reference/limits.md is the code's figure, and holds at it, just past it and far past."""

import asyncio
import io
import json
import re
import shutil
import socket
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, redirect_stdout
from functools import cache, partial
from pathlib import Path
from random import Random
from tempfile import mkdtemp
from threading import Barrier, BrokenBarrierError
from types import SimpleNamespace
from unittest.mock import Mock, patch
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner
from openpyxl import Workbook

from housebook.audit.chain import places
from housebook.audit.controls import snapshots
from housebook.audit.controls.state import State
from housebook.audit.disputes.search import Query
from housebook.audit.disputes.standalone import check_dispute
from housebook.audit.log.access import read_files
from housebook.audit.log.entries import TESTER
from housebook.audit.verification import verify
from housebook.cli.main import main
from housebook.engine.errors import Refusal
from housebook.engine.round import Stake
from housebook.floor.floor import Floor
from housebook.present.compliance import return_plot
from housebook.present.reports import workbook
from housebook.server import service
from housebook.server.console import page_jobs, reconcile_job
from support import by_hand, sheets
from support.casino import PASSWORD, Casino, Clock, as_rules, played
from support.commands import one_json, run
from support.forgery import forging, keys_of, spelled, tamper, unguarded
from support.limits import ROOT, Row, Trial, constants_in_the_code, failures, rows, try_row, value_of
from support.rule_files import PAYTABLE, variant
from support.service import Served

ROWS = list(rows((ROOT / "docs" / "reference" / "limits.md").read_text(encoding="utf-8")))
HAND = "As Ks Qs Js Ts"
NEW_PASSWORD = {"HOUSEBOOK_NEW_PASSWORD": PASSWORD}


def cli(*args, works=(0,), **options):
    result = CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False, **options)
    assert "A fault in Housebook" not in result.stderr, result.stderr
    return None if result.exit_code in works else result.output


def fresh(name):
    return Path(mkdtemp(dir="."), name).resolve()


def saved(content, name="file"):
    (path := fresh(name)).write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def padded(content, size):
    """With spaces. A file far too large is sparse, so that it costs nothing to make."""
    with (path := saved(content.ljust(size if size <= 2**27 + 1 else 0))).open("ab") as file:
        file.truncate(size)
    return path


def log(rounds=1, rules="caribbean-stud", **stakes):
    return played(fresh("t.db"), rules, rounds, **stakes)


def cut(shown, n):
    return None if shown == n else f"cut to {shown}"


def refusal_of(act, *args, **named):
    try:
        act(*args, **named)
    except Refusal as refusal:
        return refusal.message


# Rule files, profiles and games


def validated(text):
    return cli("rules", "validate", saved(text, "rules.yaml"))


def side_bets(*names):
    terms = "{stake: {min: 1, max: 5}, cards: {seat: 5}, pays: {pair: 1}}"
    return rules_with("side_bets:" + "".join(f"\n  {name}: {terms}" for name in names))


def rules_with(lines, extends="caribbean-stud"):
    return validated(variant(lines, extends))


def banked_with(board=3, **keys):
    """Through `rules show`, which works out no edge."""
    game = {"name": "own", "game": "banked", "cards": {"seat": 2, "board": board}}
    text = json.dumps(game | {"wagers": {"a": {"stake": 1, "pays": 1}}} | keys)
    return cli("rules", "show", saved(text, "rules.yaml"))


def raises_with(n, board):
    """A street has 100 multiples at most, and a second street doubles the ways."""
    doubled = [{"withdraw": "a"}] * (n > 100)
    street = {"wager": "b", "raise": list(range(1, n // (1 + len(doubled)) + 1)), "otherwise": "fold"}
    wagers = {"a": {"stake": 1, "pays": 1}, "b": {"pays": 1}}
    return banked_with(board, wagers=wagers, streets=[street, *doubled])


def both(*told):
    """Several things that share a limit are all taken, or all refused."""
    assert all(told) or not any(told), told
    return told[0]


def extending(n):
    folder = fresh("")
    for number in range(n):
        parent = f"{number + 1}.yaml" if number + 1 < n else "caribbean-stud"
        (folder / f"{number}.yaml").write_text(variant("", parent))
    return cli("rules", "validate", folder / "0.yaml")


def profiled(id="lab", name="own", title="t", clause="c", how="h"):
    manual = {id: {"title": title, "clause": clause, "mark": "own", "how": how}}
    path = saved(json.dumps({"name": name, "checks": {}, "manual": manual}))
    return cli("comply", "--db", log(), "--profile", path, works=(0, 1))


def compared(n):
    cards = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"] * 8 + ["JK"] * 16
    hands = [" ".join(cards[5 * (at % 86) :][:5]) for at in range(n)]
    return cli("hand", "compare", "--decks", 8, "--jokers", 16, *hands)


# Logs and evidence


def writing(*args, **options):
    return cli(*args, "--db", log(), **options)


def founding(operator="Harbour", password=PASSWORD):
    options = ("--db", fresh("t.db"), "--timezone", "UTC", "--admin", "admin", "--operator", operator)
    return cli("init", *options, env={"HOUSEBOOK_NEW_PASSWORD": password})


def dealer_of(n):
    tables = [f"--table=t{number}" for number in range(n)]
    return writing("user", "add", "dealer", "--role", "dealer", *tables, env=NEW_PASSWORD)


def client_seed(n):
    with Floor(log()) as floor:
        seen = floor.tables.next_round(TESTER, "main")
        stakes = [Stake("p1", 500)]
        return refusal_of(
            floor.tables.start, TESTER, "main", stakes, client_seed="x" * n, commitment=seen.commitment
        )


def entry_of(n):
    with forging(path := log()) as entries:
        stored = next(entry for entry in entries if entry["kind"] == "rules.stored")
        source = {key: stored[key] for key in ("time", "by", "v", "rules")}
        source |= {"kind": "rules.source", "seq": len(entries), "files": [{"name": "", "text": ""}]}
        source["files"][0]["text"] = "x" * (n - len(spelled(source)))
        entries.append(source)
    return cli("verify", "--db", path)


def snapshot_of(n):
    signer, empty = keys_of(path := log()).signer(), snapshots.Snapshot(1, [bytes(32)])
    spare = n - len(snapshots.msgspec.json.encode(empty))
    stored = snapshots.sign(snapshots.Snapshot(1, [bytes(32)], State(time="x" * spare)), signer)
    with unguarded(path) as db:
        db.execute("INSERT INTO snapshots (size, state, note) VALUES (?, ?, ?)", stored)
    told = cli("verify", "--db", path)
    return None if "snapshot_mismatch" in told else told  # it was read, and is not this log's


def anchor_files(n):
    path = log()
    files = {kind: padded(run(kind, "--db", path).stdout.encode(), n) for kind in ("key", "checkpoint")}
    return both(*(cli("verify", "--db", path, f"--{kind}", file) for kind, file in files.items()))


def exported():
    run("dispute", "export", "--db", log(), "main-1", "-o", path := fresh("round.json"))
    return path.read_bytes()


def dispute_file(n):
    with redirect_stdout(io.StringIO()) as said:
        status = check_dispute.main([str(path := padded(exported(), n))])
    return both(cli("dispute", "check", path), said.getvalue() if status else None)


def dispute_with(entries=1, hashes=0):
    """No such round is sound, but the file is read and judged."""
    file = json.loads(exported())
    file["entries"] = [file["entries"][0] | {"proof": ["0" * 64] * hashes}] * entries
    return cli("dispute", "check", saved(json.dumps(file)), works=(1,))


def voids(n):
    with Floor(path := log()) as floor:

        def void_them():
            for _ in range(n):
                floor.tables.void(
                    TESTER, floor.tables.start(TESTER, "main", [Stake("p1", 500)]).round, "Hung"
                )

        floor.journal.transact(void_them)
    return cli("report", "voids", "--db", path, "--format", "csv", "-o", fresh("voids.csv"))


def damaged(n, kind="round.started"):
    tamper(path := log(n), f"UPDATE entries SET entry = entry || ' ' WHERE kind = '{kind}'")
    return path


def searched(n):
    result = run("rounds", "find", "--db", damaged(n), "--json", status=1)
    return result.stderr[-500:] if '"error"' in result.stderr else None


def logs_at_once(n):
    """They can all meet at the barrier only if they are read at once."""
    barrier, runner = Barrier(n), SimpleNamespace(workers=SimpleNamespace(count=n))
    runner.check_log = lambda _: barrier.wait(30 if n <= verify.MAX_LOGS_AT_ONCE else 0.2)
    try:
        verify._Scheduler.check_all(runner, range(n))
    except BrokenBarrierError:
        return "not all at once"


def logs_opened(n):
    first = log()
    copies = [shutil.copyfile(first, first.with_name(f"{number}.db")) for number in range(n)]
    return refusal_of(read_files, lambda files: [files.open(path) for path in copies])


def listed_places(n):
    listed = padded(b"# None yet", n)
    return refusal_of(list, places.candidates(listed.rename(listed.with_name(places.LIST_NAME))))


# Spreadsheets

ONE_ROUND = sheets.as_csv([sheets.HEADER, sheets.ROWS[0]])


def reconciled(content, works=(0,)):
    return cli(
        "reconcile",
        "--rules",
        "caribbean-stud",
        content if isinstance(content, Path) else saved(content),
        works=works,
    )


def rounds_of(n):
    return sheets.as_csv([sheets.HEADER, *([f"R{at}", *sheets.ROWS[0][1:]] for at in range(n))])


def unreadable(n):
    told = reconciled(rounds_of(n).replace(b"50.00", b"fifty"))
    return told if told.startswith("Error") else None


def long_row(n):
    row = [sheets.ROWS[0][0], "note\n" * (n - 1) + "note", *sheets.ROWS[0][1:]]
    told = reconciled(sheets.as_csv([[sheets.HEADER[0], "remarks", *sheets.HEADER[1:]], row]))
    return told and told[:500]


def spanning(n):
    """In narrow sheets, since the empty stretches of a wide one are skipped."""

    def stray(book):
        rows, tallest = -(-n // 16), 2**19
        for above in range(0, rows, tallest):
            sheet = book.create_sheet() if above else book["March"]
            sheet.cell(min(rows - above, tallest), 16, "Checked by")

    return reconciled(sheets.as_xlsx(stray, March=[sheets.HEADER, sheets.ROWS[0]]))


@cache
def parts():
    with zipfile.ZipFile(io.BytesIO(sheets.as_xlsx(March=[sheets.HEADER, sheets.ROWS[0]]))) as book:
        return {name: book.read(name) for name in book.namelist()}


def book_with(more, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", compression) as book:
        for name, content in (parts() | more).items():
            book.writestr(name, content)
    return file.getvalue()


def unpacking_to(n, packed):
    """A workbook of `packed` bytes, its bulk being noise, whose parts add up to n."""
    noise = Random(0).randbytes(packed)
    return reconciled(
        book_with({"noise": noise, "blank": bytes(n - packed - sum(map(len, parts().values())))})
    )


def number_format(n):
    def dress(book):
        book["March"]["B2"].number_format = "[" * n

    return reconciled(sheets.as_xlsx(dress, March=[sheets.HEADER, ["R1", 10, *sheets.ROWS[0][2:]]]))


# The service


@cache
def served():
    """One for the process, which ends without closing it."""
    casino = Casino(fresh(""))
    casino.approve_rules()
    return Served(casino.floor)


@cache
def client(user=None):
    return served().api(user) if user else served().client()


def told_by(reply):
    assert reply.status_code < 500, reply.text
    return reply.json()["error"]["message"] if reply.is_error else None


def waiting_for_movements(n):
    """With a stake to hand out, so that it need not wait."""
    client("dealer").post("/tables/main/rounds", json={"seats": [{"player": "p1", "ante": "5"}]})
    return told_by(client("auditor").get("/movements", params={"wait": n}))


def announcing(stack, length, path="/api/v1/reconcile", token=True, stalls=False):
    """Send only the headers. None if the service asks for the body."""
    lines = [f"POST {path} HTTP/1.1", "host: x", f"content-length: {length}", "expect: 100-continue"]
    lines += ["content-type: multipart/form-data; boundary=x", "connection: close"]
    lines += [f"authorization: Bearer {served().token('auditor')}"] * token
    connection = stack.enter_context(socket.create_connection(("127.0.0.1", urlsplit(served().url).port), 60))
    connection.sendall("\r\n".join([*lines, "", ""]).encode())
    reply = stack.enter_context(connection.makefile("rb"))
    return None if b" 100 " in reply.readline() else reply.read().decode()


def announced(length, path, times=1, **how):
    with ExitStack() as stack:
        told = [announcing(stack, length, path, **how) for _ in range(times)][-1]
    client().get("/healthz")  # by which time the service has seen them close
    return told


def body_of(n):
    if told := announced(n, "/api/v1/rules/validate"):
        return told
    body = b'{"yaml": "name: x"}'.ljust(n)
    return told_by(
        client("auditor").post("/rules/validate", content=body, headers={"content-type": "application/json"})
    )


def without_a_process(job):
    """A job's own process takes seconds to start, and is not what these rows are about."""

    def attempt(n):
        async def in_place(work, *args):
            return work(*args)

        with patch.multiple(served().service, job=in_place, short_job=in_place):
            return job(n)

    return attempt


def job_of(kind):
    """The wait is not sat out: the worker's timer is told that n seconds have passed."""

    def attempt(n):
        running, real = service.Service(served().floor), asyncio.timeout
        pool = SimpleNamespace(pool=ThreadPoolExecutor(), lifeline=Mock())
        with (
            patch("housebook.server.workers._Process", lambda: pool),
            patch("asyncio.timeout", lambda most: real(None if n <= most else 0)),
        ):
            return refusal_of(asyncio.run, getattr(running, kind)(time.sleep, 0.01))

    return attempt


def new_day():
    """No earlier failure or session counts any longer."""
    sessions = served().service.sessions
    clock = Clock()
    clock.ms, sessions.clock = round(sessions.clock() + 10**6) * 1000, lambda: clock() / 1000
    return clock


def sign_in(user="auditor", password=PASSWORD, address=1):
    headers = {"x-forwarded-for": f"192.0.2.{address}"}
    return client().post("/login", data={"user": user, "password": password}, headers=headers)


def guesses(guess):
    def attempt(n):
        new_day()
        last = [sign_in(password="a wrong guess", **guess(at)) for at in range(n)][-1]
        return None if last.status_code == 401 else re.search("Too many[^<]*", last.text)[0]

    return attempt


def locked_out_in_second(n):
    clock = new_day()
    for _ in range(5):
        sign_in(password="a wrong guess")
    clock.advance(n - 1)
    return None if sign_in().status_code == 429 else "forgotten"


def session():
    client().cookies.clear()
    cookie = sign_in().cookies["housebook"]
    return lambda: told_by(client().get("/api/v1/me", headers={"cookie": f"housebook={cookie}"}))


def oldest_of_sessions(n):
    new_day()
    oldest, *_ = (session() for _ in range(n))
    return oldest()


def session_in_second(n, used_every):
    clock, use = new_day(), session()
    for _ in range((n - 1) // used_every):
        clock.advance(used_every)
        use()
    clock.advance((n - 1) % used_every)
    return use()


# What is shown


def findings_listed(n):
    with forging(path := log()) as entries:
        header = {key: entries[-1][key] for key in ("time", "v")} | {"by": TESTER, "kind": "token.revoked"}
        entries += [header | {"seq": len(entries) + at, "token": "0" * 12} for at in range(n)]
    found = one_json("verify", "--db", path, status=1)["findings"]
    return cut(sum(finding["code"] == "no_such_token" for finding in found), n)


def clock_warnings(n):
    with forging(path := log(n)) as entries:
        for entry in [entry for entry in entries if entry["kind"] == "round.decided"]:
            entry["time"] = "2026-01-01T00:00:00.000Z"
    return cut(run("verify", "--db", path).output.count("stepped back from"), n)


def damage_reported(n):
    found = one_json("report", "voids", "--db", damaged(n, "round.settled"), status=1)["findings"]
    return cut(sum(finding["code"] != "more_damage" for finding in found), n)


def complying(n, check, spoil):
    path = log(n, "caribbean-stud-progressive", side_bets={"jackpot": 100})
    with forging(path) as entries:
        for entry in [entry for entry in entries if entry["kind"] == "round.settled"]:
            spoil(entry["result"])
    own = saved(json.dumps({"name": "own", "checks": {check: {"clause": "c", "mark": "own"}}}))
    checks = one_json("comply", "--db", path, "--profile", own, status=1)["checks"]
    details = next(each for each in checks if each["id"] == check)["details"]
    listing = [line for line in details if check == "integrity" or "first in" in line]
    return cut(len(set(re.findall(r"main-\d+", str(listing)))), n)


def groups_drawn(n):
    groups = [SimpleNamespace(whole=False, status="within", rounds=at, part=str(at)) for at in range(n)]
    with patch.object(return_plot, "_bar"):
        return cut(len(return_plot._groups(groups).axes[0].get_yticks()), n)


def xlsx_number(n):
    column = Mock(is_figure=True, kind="count", key="n")
    cell = workbook._cell(Workbook(write_only=True).create_sheet(), column, {"n": n}, str(n))
    return None if cell.value == n else f"the text {cell.value}"


def shown_in_the_console(n):
    file = saved(rounds_of(n).replace(b"50.00", b"5.00"))
    done = reconcile_job.reconcile(
        as_rules("caribbean-stud"), reconcile_job.Upload(file, "file", "", ""), sheets.ImportOptions(), {}
    )
    assert done.findings == n
    return cut(len(done.shown["findings"]), n)


def faults_named(n):
    told = told_by(client("auditor").post("/verify", json={f"key{at}": 1 for at in range(n)}))
    return cut(len(re.findall(r"key\d+", told)), n)


JACKPOT = "caribbean-stud-progressive"
LOCKED = {"far": 2, "says": "Too many sign-ins have failed. Try again in 15 min"}


def by_hand_refusal(act, days_open=0):
    with Casino(Path(mkdtemp(dir="."))) as casino:
        casino.approve_rules("main", by_hand.by_hand())
        casino.clock.advance(days_open * 86_400)
        try:
            act(casino)
        except Refusal as refusal:
            return refusal.message
    return None


def recorded_late(days):
    return by_hand_refusal(lambda it: by_hand.record(it, dealt_at=it.clock.after(-days * 86_400)), days)


def corrected(times):
    def act(casino):
        by_hand.record(casino)
        for turn in range(times):
            change = by_hand.correct(casino, "main-1", dealer=f"3s 3h Kd 8c {5 + turn % 2}d")
            casino.floor.office.approve("manager1", change)

    return by_hand_refusal(act)


TRIALS = {
    "Between dealing a round and recording it": Trial(recorded_late),
    "Approved corrections of one round": Trial(corrected),
    "A YAML file": Trial(lambda n: cli("rules", "validate", padded(variant().encode(), n)), far=40_000),
    "One key or value": Trial(lambda n: rules_with(f"seats: '{'7'.ljust(n)}'"), far=50),
    "Nesting": Trial(
        lambda n: rules_with("ante: " + "{<<: " * (n - 3) + "{min: 5" + "}" * (n - 2)), far=2000
    ),
    "Keys and values in a file": Trial(
        lambda n: rules_with(f"exchange: {{forces_bet: [{'5,' * (n - 9)}]}}", "oasis"), far=20
    ),
    "A chain of `extends`": Trial(extending, far=20),
    "The name of a variant or paytable": Trial(
        lambda n: both(
            validated(variant().replace("test", "x" * n)), validated(PAYTABLE.replace("vip", "x" * n))
        ),
        far=40,
    ),
    "The description of a variant or paytable": Trial(
        lambda n: both(rules_with(f"description: {'x' * n}"), validated(f"{PAYTABLE}description: {'x' * n}")),
        far=2,
    ),
    "A profile's name": Trial(lambda n: profiled(name="x" * n), far=50),
    "A profile's titles and clauses": Trial(
        lambda n: both(profiled(title="x" * n), profiled(clause="x" * n)), far=20
    ),
    "A profile's other texts": Trial(lambda n: profiled(how="x" * n), far=2),
    "The id of a manual check": Trial(lambda n: profiled(id="x" * n), far=20),
    "Seats": Trial(lambda n: rules_with(f"seats: {n}")),
    "Decks": Trial(
        lambda n: both(
            rules_with(f"deck: {{decks: {n}}}", "showdown-five"), cli("hand", "rank", HAND, "--decks", n)
        )
    ),
    "Jokers": Trial(
        lambda n: both(
            rules_with(f"deck: {{jokers: {n}}}", "showdown-five"), cli("hand", "rank", HAND, "--jokers", n)
        )
    ),
    "A Bet, call or exchange fee": Trial(
        lambda n: both(
            rules_with(f"bet_multiple: {n}"),
            rules_with(f"call_multiple: {n}", "showdown-five"),
            rules_with(f"exchange: {{fees: {{1: {n}}}}}"),
        )
    ),
    "Either term of odds": Trial(lambda n: validated(PAYTABLE.replace("200 to", f"{n} to"))),
    "A timeout": Trial(lambda n: rules_with(f"timeout: {{seconds: {n}}}")),
    "An amount": Trial(lambda n: rules_with(f"currency: JPY\nante: {{min: 5, max: 50}}\nmax_payout: {n}")),
    "A banked game's wagers": Trial(
        lambda n: banked_with(wagers={f"w{at}": {"stake": 1, "pays": 1} for at in range(n)}), far=20
    ),
    "A banked game's streets": Trial(lambda n: banked_with(streets=[{"withdraw": "a"}] * n)),
    "Ways to reach the showdown": Trial(lambda n: raises_with(n, board=3), far=2),
    "Ways to reach it with a board of four or five": Trial(lambda n: raises_with(n, board=4), far=5),
    "A wager's name": Trial(lambda n: banked_with(wagers={"x" * n: {"stake": 1, "pays": 1}}), far=10),
    "The label of a wager or a side bet": Trial(
        lambda n: banked_with(wagers={"a": {"stake": 1, "pays": 1, "label": "x" * n}}), far=10
    ),
    "Side bets in one game": Trial(lambda n: side_bets(*(f"bet{at}" for at in range(n))), far=5),
    "A side bet's name": Trial(lambda n: side_bets("x" * n), far=10, says="up to 31"),
    "A meter's name": Trial(
        lambda n: rules_with(f"side_bets: {{jackpot: {{meter: {'x' * n}}}}}", JACKPOT), says="up to 31"
    ),
    "A written hand": Trial(
        lambda n: both(cli("hand", "rank", "-", input=HAND.ljust(n)), cli("hand", "rank", HAND.ljust(n))),
        far=20_000,
    ),
    "Hands compared at once": Trial(compared, inside=86),
    "A player's reference": Trial(lambda n: writing("play", "--rounds", 1, "--player", "x" * n)),
    "A client seed": Trial(client_seed),
    "A reason": Trial(lambda n: writing("table", "suspend", "main", "--reason", "x" * n)),
    "A request id": Trial(
        lambda n: writing("table", "suspend", "main", "--reason", "x", "--request-id", "x" * n)
    ),
    "Tables of one change or one dealer": Trial(dealer_of, far=10),
    "A table's name": Trial(
        lambda n: writing("play", "--rounds", 1, "--rules", "oasis", "--table", "x" * n), says="up to 32"
    ),
    "A user's name": Trial(
        lambda n: writing("user", "add", "x" * n, "--role", "auditor", env=NEW_PASSWORD), says="up to 63"
    ),
    "The operator's name": Trial(lambda n: founding(operator="x" * n)),
    "A password": Trial(lambda n: founding(password="x" * n)),
    "An entry": Trial(entry_of, far=3),
    "A snapshot, unpacked": Trial(snapshot_of, far=3, lowered=2**20),
    "A key or checkpoint file": Trial(anchor_files, far=100_000),
    "A dispute file": Trial(dispute_file, far=10_000),
    "Entries in a dispute file": Trial(lambda n: dispute_with(entries=n), far=20),
    "Hashes in one proof": Trial(lambda n: dispute_with(hashes=n)),
    "A digest file": Trial(
        lambda n: cli(
            "digest", "--against", padded(run("digest", "--json").stdout.encode(), n), works=(0, 1)
        ),
        far=1000,
    ),
    "Logs that one answer opens": Trial(logs_opened, far=2, lowered=3),
    "`earlier-logs.txt`": Trial(listed_places),
    "Rows in one list of a report": Trial(voids, far=2, lowered=20),
    "Damaged rounds that a search passes over": Trial(searched, far=3, says="Run `housebook verify`"),
    "`--jobs`": Trial(lambda n: writing("verify", "--jobs", n), inside=1),
    "Logs read at once": Trial(logs_at_once, far=2, lowered=4, says="not all at once"),
    "A spreadsheet": Trial(lambda n: reconciled(padded(ONE_ROUND, n)), lowered=2**20, far=200),
    "Rows in a spreadsheet": Trial(lambda n: reconciled(rounds_of(n)), lowered=200, far=2),
    "Columns": Trial(
        lambda n: reconciled(sheets.as_csv([[""] * (n - 6) + row for row in (sheets.HEADER, sheets.ROWS[0])]))
    ),
    "Rows above the header": Trial(lambda n: reconciled(b"A title\n" * n + ONE_ROUND)),
    "Lines in one row of CSV": Trial(long_row, far=3, says="row 2|Row 2|2:"),
    "Cells that a workbook spans": Trial(spanning, lowered=6400, far=2),
    "Cells that cannot be read": Trial(unreadable, lowered=200, far=2),
    "A workbook, unpacked": Trial(lambda n: unpacking_to(n, n // 64), lowered=2**20, far=2),
    "A workbook's growth on unpacking": Trial(
        lambda n: unpacking_to(n * 100_000, 85_000 if n > 100 else 100_000),
        far=3,
        exact=False,
        says="limit for a workbook of its size is 11 MiB",
    ),
    "Sheets and other parts of a workbook": Trial(
        lambda n: reconciled(
            book_with(dict.fromkeys(map(str, range(n - len(parts()))), b""), zipfile.ZIP_STORED)
        ),
        lowered=100,
        far=10,
    ),
    "A number format in a workbook": Trial(number_format, far=1000),
    "A request's body": Trial(without_a_process(body_of), far=10_000),
    "A body before signing in": Trial(lambda n: announced(n, "/login", token=False), far=10_000),
    "An upload": Trial(lambda n: announced(n, "/api/v1/reconcile")),
    "Uploads at once": Trial(lambda n: announced(1000, "/api/v1/reconcile", n), far=10),
    "Items in a page of a list": Trial(
        lambda n: told_by(client("auditor").get("/changes", params={"limit": n}))
    ),
    "A wait for movements": Trial(waiting_for_movements),
    "Checkpoints in a request": Trial(
        without_a_process(
            lambda n: told_by(
                client("auditor").post(
                    "/verify",
                    json={"checkpoints": [run("checkpoint", "--db", served().service.path).stdout] * n},
                )
            )
        ),
        far=4,
    ),
    "Seats in the console's CSV of a search": Trial(
        lambda n: refusal_of(page_jobs.rounds_csv, log(n), Query(), False), lowered=20, far=2
    ),
    "A long job": Trial(job_of("job")),
    "A short job": Trial(job_of("short_job")),
    "Failures for a name at one address": Trial(guesses(lambda at: {}), **LOCKED),
    "Failures at one address": Trial(guesses(lambda at: {"user": f"user{at}"}), **LOCKED),
    "Failures for one name": Trial(guesses(lambda at: {"address": at}), **LOCKED),
    "How long a failure counts": Trial(locked_out_in_second, says="forgotten"),
    "Sessions of one user": Trial(oldest_of_sessions, far=2, says="Sign in"),
    "An idle session": Trial(lambda n: session_in_second(n, used_every=n), says="Sign in"),
    "Any session": Trial(lambda n: session_in_second(n, used_every=1700), far=2, says="Sign in"),
    "Findings of `verify` for one log": Trial(findings_listed, far=3),
    "Clock warnings of `verify`": Trial(clock_warnings, far=10),
    "Damage named in a report": Trial(damage_reported, far=5),
    "Details of one kind in a compliance check": Trial(
        lambda n: complying(n, "integrity", lambda result: result["seats"][0].update(net=1)), far=3
    ),
    "Rounds named for a meter out of balance": Trial(
        lambda n: complying(n, "jackpot", lambda result: result["meter"].update(house=1)), far=5
    ),
    "Groups in a plot of return": Trial(groups_drawn, far=10),
    "A number in an xlsx report": Trial(xlsx_number, says="the text 99999999999999900"),
    "A cell in an xlsx report": Trial(lambda n: cut(len(workbook._safe("x" * n)), n), far=10),
    "Findings of a reconciliation in the console": Trial(shown_in_the_console, far=3),
    "Faults named in a 422 reply": Trial(faults_named, far=1000),
}

# These need a cluster, dying workers or held threads, which the tests of their own part set up.
TRIED_ELSEWHERE = {
    "Entries in a reply to a mirror": "mirror/test_through_a_service.py",
    "A reply that a mirror reads": "mirror/test_through_a_service.py",
    "The time that such a reply takes": "mirror/test_through_a_service.py",
    "Rounds of a spreadsheet in one commit": "by_hand/test_sheets.py",
    "A token's label": "signin/test_tokens_and_records.py",
    "Wrong codes in a row": "signin/test_second_factor.py",
    "The longest lock-out for codes": "signin/test_second_factor.py",
    "One step in adding up Floor's figures": "console/test_floor_figures.py",
    "A witness policy": "witnesses/test_policy.py",
    "Witnesses in a policy": "witnesses/test_policy.py",
    "Faults named in a policy": "witnesses/test_policy.py",
    "A cosignature dated ahead": "witnesses/test_policy.py",
    "Cosigned heads kept of one log": "witnesses/test_policy.py",
    "The file of cosigned heads": "witnesses/test_policy.py",
    "A witness's reply": "witnesses/test_cosigning.py",
    "The wait for that reply": "witnesses/test_cosigning.py",
    "The wait for witnesses at a stop": "witnesses/test_cosigning.py",
    "Rollovers confirmed at once": "witnesses/test_forks.py",
    "Fields in the console's rules form": "rules/test_form.py",
    "Analyses that a worker keeps in the background": "analysis/test_slow_analyses.py",
    "A jackpot meter, with its reserve": "floor/test_amounts_stay_exact.py",
    "What a rollover carries": "floor/test_one_history.py",
    "Entries searched for a retry's request id": "floor/test_nothing_is_lost.py",
    "A live rollover's hold on new rounds": "server/test_live_rollover.py",
    "Earlier logs searched for a retry": "server/test_live_rollover.py",
    "Entries of those logs searched for a table's retry": "server/test_live_rollover.py",
    "Tries at a segment whose worker dies": "verification/test_parallel.py",
    "The wait for a scheduler": "verification/test_cluster.py",
    "The wait on a cluster with no worker": "verification/test_cluster.py",
    "Silence within a body": "server/test_guard.py",
    "A connection that asks nothing": "server/test_guard.py",
    "Jobs running or waiting": "server/test_workers.py",
    "An error that a client reads": "server/test_client.py",
    "A number in a dispute file": "checker_page/test_fuzzed_files.py",
    "Sign-ins waiting": "server/test_sessions.py",
    "Reconciliations kept for a user": "console/test_reconciliations.py",
    "Points in a plot of return": "compliance/test_monitor.py",
    "Deals that `rng test` remembers": "analysis/test_rng.py",
    "The cache of analyses": "analysis/test_command.py",
}

needs_linux = pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="the caps are Linux's")


def test_every_row_has_a_trial_and_every_trial_a_row():
    assert sorted(row.what for row in ROWS) == sorted([*TRIALS, *TRIED_ELSEWHERE])
    for row in [row for row in ROWS if row.what in TRIED_ELSEWHERE]:
        tests = (ROOT / "tests" / TRIED_ELSEWHERE[row.what]).read_text(encoding="utf-8")
        assert row.constants[0].rpartition(".")[2] in tests, row.what


def test_each_figure_is_the_codes_own():
    assert [row for row in ROWS for name in row.constants if value_of(name) != row.figure] == []


def test_every_limit_in_the_code_has_a_row():
    in_the_code = set(constants_in_the_code())
    assert "engine.money.MAX_UNITS" in in_the_code
    assert in_the_code - {name.partition("[")[0] for row in ROWS for name in row.constants} == set()


@needs_linux
def test_each_limit_holds_at_its_figure_and_is_named_past_it(tmp_path):
    jobs = {row.what: partial(try_row, row, TRIALS[row.what]) for row in ROWS if row.what in TRIALS}
    found = failures(jobs, tmp_path, seconds=10, megabytes=300)
    assert not found, "\n".join(found)


@needs_linux
@pytest.mark.slow
@pytest.mark.parametrize(
    "row", [row for row in ROWS if row.what in TRIALS and TRIALS[row.what].lowered], ids=lambda row: row.what
)
def test_each_lowered_limit_also_holds_at_its_real_figure(row, tmp_path):
    job = partial(try_row, row, TRIALS[row.what]._replace(exact=False), lower=False)
    found = failures({row.what: job}, tmp_path, seconds=900, megabytes=3000)
    assert not found, "\n".join(found)


SHEET, BOOK = "xl/worksheets/sheet1.xml", "xl/workbook.xml"


def sheets_of_one_part():
    rows = re.sub(b"<dimension.*?>", b"", parts()[SHEET]).replace(
        b"</sheetData>", b"<row/>" * 10**5 + b"</sheetData>"
    )
    return book_with(
        {SHEET: rows, BOOK: re.sub(b"<sheet .*?>", lambda found: found[0] * 1000, parts()[BOOK])}
    )


def cells_of_one_text():
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    listed = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{kind}"/></Types>'.encode()
    texts = '<sst xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><si><t>{}</t></si></sst>'
    rows = b'<row><c t="s"><v>0</v></c></row>' * 10 + b"</sheetData>"
    types = re.sub(b"<Override[^>]*sharedStrings[^>]*>", b"", parts()["[Content_Types].xml"])
    return book_with(
        {
            "[Content_Types].xml": types.replace(b"</Types>", listed),
            "xl/sharedStrings.xml": texts.format("x" * 3 * 10**6),
            SHEET: parts()[SHEET].replace(b"</sheetData>", rows),
        }
    )


@needs_linux
def test_a_small_spreadsheet_cannot_take_long(tmp_path):
    files = {
        "is not an amount": lambda: ONE_ROUND.replace(
            b"10.00", ("\u0301" * 65_000 + "\u0316" * 65_000).encode()
        ),
        "a sheet is missing": sheets_of_one_part,
        "over 8 MiB of text": cells_of_one_text,
    }

    def job(message):
        assert message in (told := reconciled(files[message]())), told[:500]

    found = failures(
        {message: partial(job, message) for message in files}, tmp_path, seconds=4, megabytes=200
    )
    assert not found, "\n".join(found)


@needs_linux
def test_a_limit_that_is_misplaced_unnamed_hungry_or_slow_fails_its_trial(tmp_path):
    row = Row("", "", "10", 10, [])
    planted = {
        "refused inside": lambda n: "at most 10" if n > 9 else None,
        "one more is let through": lambda n: "at most 10" if n > 11 else None,
        "no limit named": lambda n: "at most 100" if n > 10 else None,
        "MemoryError": lambda n: bytearray(n << 24).clear(),
        "out of CPU time": lambda n: sum(range(n**20)),
    }
    jobs = {str(at): partial(try_row, row, Trial(attempt)) for at, attempt in enumerate(planted.values())}
    for cause, failure in zip(planted, failures(jobs, tmp_path, seconds=0, megabytes=100), strict=True):
        assert cause in failure.strip().splitlines()[-1]
