"""Every route of the application: who may use it, and that its replies are as the description says."""

import io
import json
import re
import zipfile

import pytest
from jsonschema import Draft202012Validator

from housebook.audit.disputes import dispute_file
from housebook.audit.log.entries import KINDS
from housebook.engine import shuffle
from housebook.server.access import API, GuardedRoute
from support.by_hand import DEALER, by_hand, seat
from support.casino import Casino, entries_of
from support.phones import Phone
from support.service import Served, ok, refusal

USERS = {"admin": "admin", "manager": "manager1", "auditor": "auditor", "dealer": "dealer"}

# Written from the table of roles in the manual, and not from the code.
MAY = {
    "dealer": "start_round decide seat_view table_view next_round open_round round_seed "
    "record_round record_payment",
    "admin": "add_user assign_tables set_password disable_user create_token revoke_token "
    "reset_second_factor require_second_factor "
    "make_backup download_backup make_rollover",
    "manager": "propose_change propose_rollback approve_change reject_change suspend_table resume_table "
    "set_table_limits "
    "close_table void_round acknowledge_failure acknowledge_damage",
    "manager auditor": "shipped_rules one_shipped stored_rules validate_rules compare_rules analyze_rules "
    "list_changes show_change cancel_change table_history replay_round "
    "open_complaint decide_complaint list_complaints show_complaint "
    "propose_adjustment verify_log check_compliance evidence_pack report reconcile "
    "list_checks show_check kept_pack sign_off "
    "list_meters open_meter correct_meter move_meter list_movements propose_correction log_entries",
    "manager auditor dealer": "find_rounds player_statement dispute_file list_tables rules_in_force",
    "admin manager auditor": "list_users list_roles list_tokens checkpoint metrics",
    "admin manager auditor dealer": "who_am_i verifier_key checker",
}
ROLES = {name: roles.split() for roles, names in MAY.items() for name in names.split()}


@pytest.fixture(scope="module")
def casino(tmp_path_factory):
    with Casino(tmp_path_factory.mktemp("routes")) as casino:
        casino.approve_rules("main")
        casino.approve_rules("main-2")
        casino.approve_rules("hidden", "caribbean-stud-5plus1")
        casino.play(3)
        casino.play(1, "main-2")
        casino.floor.staff.assign("admin", "dealer", ["main", "hidden"])
        yield casino


@pytest.fixture(scope="module")
def served(casino):
    with Served(casino.floor) as served:
        yield served


@pytest.fixture(scope="module")
def clients(served):
    return {role: served.client(served.token(user)) for role, user in USERS.items()}


def routes(served, prefix=API):
    found = [route for route in served.app.routes if isinstance(route, GuardedRoute)]
    return [route for route in found if route.path.startswith(prefix) and route.access.roles]


def ask(client, route, body=None, **values):
    """A write is sent with a key that none takes, so it gets past the roles and still changes nothing."""
    known = {"table": "main", "round": "main-1", "seat": "1", "id": "C1", "name": "voids", **values}
    path = re.sub(r"{(\w+)[^}]*}", lambda match: known.get(match[1], "x"), route.path)
    method = min(route.methods)
    return client.request(method, path, json=None if method == "GET" else body or {"no such key": 1})


def test_every_route_is_tried_with_every_role(served, clients):
    assert {route.name for route in routes(served)} == ROLES.keys()
    for route in routes(served):
        for role, client in clients.items():
            reply = ask(client, route)
            if role in ROLES[route.name]:
                assert reply.status_code in (200, 404, 422), (route.name, role, reply.text)
            else:
                assert refusal(reply) == (403, "wrong_role"), (route.name, role)


def test_every_route_and_page_is_closed_to_nobody_and_to_the_roles_that_it_does_not_name(served, clients):
    nobody = served.client()
    for route in routes(served, "/"):
        assert refusal(ask(nobody, route)) == (401, "sign_in_needed"), route.path
        for role in clients.keys() - route.access.roles:
            assert refusal(ask(clients[role], route)) == (403, "wrong_role"), route.path


def test_a_dealer_is_refused_at_any_table_but_its_own(served, clients):
    at_a_table = [r for r in routes(served) if "dealer" in ROLES[r.name] and r.param_convertors]
    assert len(at_a_table) == 12
    for route in at_a_table:
        for table in ("main-2", "nowhere"):
            reply = ask(clients["dealer"], route, table=table, round=f"{table}-1")
            assert refusal(reply) == (403, "wrong_table"), route.name
    assert [it["table"] for it in ok(clients["dealer"].get(f"{API}/tables"))["items"]] == ["hidden", "main"]


def test_no_reply_holds_an_open_rounds_seed_or_a_hidden_card(casino, served, clients):
    round = casino.start("hidden", seats=2, side_bets={"five_plus_one": 100})
    casino.bet(round)
    deal = casino.floor.dealing.deal_of(round)
    key = casino.floor.dealing.shifts.key(deal.round.started.shift)
    secrets = [key.hex(), deal.seed.hex(), shuffle.round_seed(key, "hidden-2").hex()]
    replies = {
        (route.name, role): ask(clients[role], route, table="hidden", round=round, seat="2", name="events")
        for route in routes(served)
        for role in ROLES[route.name]
        if "GET" in route.methods
    }
    replies["search", "auditor"] = clients["auditor"].get(f"{API}/rounds?table=hidden")
    assert [(it["status"], it["category"]) for it in ok(replies["search", "auditor"])["items"]] == [
        ("open", None)
    ] * 2
    for (name, _), reply in replies.items():
        assert not any(secret in reply.text for secret in secrets), name
        if name == "download_backup":  # it has the cards of every round that has ended
            continue
        text = reply.text
        if name == "log_entries":  # other rounds' entries have their own cards
            assert f'"round":"{round}"' in text
            text = re.sub(f'(?m)^.*"round":"(?!{round}").*$', "", text)
        shown = set(re.findall(r"\b[2-9TJQKA][cdhs]\b(?! agreed)", text)) & set(deal.deck[:14])
        assert shown == (set(deal.deck[5:10]) if name == "seat_view" else set()), name
    casino.finish(round)


def test_no_schema_is_named_after_a_module_since_generated_clients_take_those_names(served):
    names = ok(served.client().get("/openapi.json"))["components"]["schemas"]
    assert "View" in names and [name for name in names if "housebook" in name] == []


def test_a_tour_of_every_route_gets_the_replies_that_are_described(casino, served, clients, tmp_path):
    description, visited = ok(served.client().get("/openapi.json")), set()

    def call(user, method, path, at=served, **sent):
        reply = at.api(user).request(method, path, **sent)
        assert reply.status_code == 200, reply.text
        route = next(r for r in routes(served) if method in r.methods and r.path_regex.match(API + path))
        visited.add(route.name)
        kind = reply.headers["content-type"].partition(";")[0]
        content = description["paths"][route.path][method.lower()]["responses"]["200"]["content"]
        if kind != "application/json":
            assert kind in content or "*/*" in content
            return reply.content
        Draft202012Validator({**content[kind].get("schema", {}), **description}).validate(reply.json())
        return reply.json()

    def get(user, path, **params):
        return call(user, "GET", path, params=params)

    def write(user, path, /, **body):
        """Each write is sent twice."""
        body["request_id"] = f"tour {len(entries_of(casino.path))}"
        first = call(user, "POST", path, json=body)
        size = len(entries_of(casino.path))
        assert call(user, "POST", path, json=body) == first and len(entries_of(casino.path)) == size
        return first

    def look(path, **body):
        return call("auditor", "POST", path, json=body)

    _open_a_table(get, write, look)
    _play_and_dispute(get, write)
    _check_and_report(get, look, call, served.service.checks)
    token = call("admin", "POST", "/tokens", json={"user": "Game"})
    listed = {it["id"]: (it["user"], it["role"]) for it in get("auditor", "/tokens")["items"]}
    assert listed[token["id"]] == ("game", "dealer")
    assert ok(served.client(token["token"]).get(f"{API}/me"))["tables"] == ["tour"]
    write("admin", f"/tokens/{token['id']}/revoke")
    write("admin", "/users/game/password", password="a new password")
    Phone(casino, "game")
    assert not write("admin", "/users/game/reset-second-factor", reason="A lost phone")["second_factor"]
    assert write("admin", "/roles/wallet/second-factor", required=True) in get("auditor", "/roles")["items"]
    assert write("admin", "/users/game/disable") in get("admin", "/users")["items"]
    assert write("manager1", "/tables/tour/close", reason="Done")["status"] == "closed"
    assert get("auditor", "/movements")["items"][0]["kind"] == "stake"
    assert b'"kind":"log.created"' in get("auditor", "/entries")
    _change_a_meter(get, write)
    _deal_by_hand(casino, write)
    assert call("admin", "POST", "/backups")["entries"] and get("admin", "/backup").startswith(b"SQLite")
    with Casino(tmp_path) as other, Served(other.floor) as rolling:  # later tests need the shared log
        assert call("admin", "POST", "/rollovers", at=rolling)["live"]
    assert visited == ROLES.keys()
    assert {KINDS[type(entry)] for entry in entries_of(casino.path)} >= {"rules.source", "round.voided"}


def _open_a_table(get, write, look):
    assert "oasis" in [variant["name"] for variant in get("auditor", "/rules/shipped")["items"]]
    stud = get("auditor", "/rules/shipped/caribbean-stud")
    edited = {"yaml": stud["yaml"].replace("two_pair: 2 to 1", "two_pair: 1 to 1")}
    checked = look("/rules/validate", **edited)
    difference = look("/rules/diff", before={"hash": stud["hash"]}, after=edited)
    assert checked["ok"] and [change["key"] for change in difference["changes"]] == ["paytable.pays.two_pair"]
    edge = look("/rules/analyze", rules={"shipped": "caribbean-stud"})["house_edge"]
    assert round(edge, 5) == 0.05224 and edge == difference["house_edge"]["before"]

    def proposed(rules):
        return write("manager1", "/changes", rules=rules, tables=["tour"], reason="As agreed")["id"]

    assert (
        write("manager2", f"/changes/{proposed({'shipped': 'caribbean-stud'})}/approve")["status"]
        == "applied"
    )
    change = proposed(edited)
    assert get("manager2", f"/changes/{change}")["effect"][0]["changes"] == difference["changes"]
    assert [it["id"] for it in get("auditor", "/changes", status="pending")["items"]] == [change]
    write("manager2", f"/changes/{change}/approve")
    assert get("auditor", "/tables/tour/rules") == get("auditor", f"/rules/stored/{checked['hash']}")
    for user, verb, status in ("manager2", "reject", "rejected"), ("manager1", "cancel", "cancelled"):
        back = write("manager1", "/tables/tour/rollback", at="2026-04-01 06:00")
        assert (back["rules_hash"], back["at"]) == (stud["hash"], "2026-04-01T04:00:00.000Z")
        assert write(user, f"/changes/{back['id']}/{verb}", reason="Not yet")["status"] == status
    write("manager1", "/tables/tour/limits", min="10")
    write("manager1", "/tables/tour/suspend", reason="Cleaning")
    resumed = write("manager1", "/tables/tour/resume", reason="Clean")
    assert resumed.pop("warnings") == [] and resumed in get("auditor", "/tables")["items"]
    events = [it["event"] for it in get("auditor", "/tables/tour/history")["items"]]
    assert events == ["rules", "rules", "limits", "suspended", "resumed"]
    write("admin", "/users", user="game", role="dealer")
    assert write("admin", "/users/game/tables", tables=["tour"])["tables"] == ["tour"]


def _play_and_dispute(get, write):
    assert get("game", "/me")["mode"] == "live"
    offer, seats = get("game", "/tables/tour/next"), [{"player": "tourist", "ante": "10"}]
    write("game", "/tables/tour/rounds", seats=seats)
    assert get("game", "/tables/tour/open-round")["view"] == get("game", "/rounds/tour-1/view")
    write("game", "/rounds/tour-1/decisions", seat=1, action="fold")
    assert get("game", "/rounds/tour-1/seats/1")["seats"][0]["net"] == "-10.00"
    assert (
        shuffle.commitment(bytes.fromhex(get("game", "/rounds/tour-1/seed")["seed"])) == offer["commitment"]
    )
    write("game", "/tables/tour/rounds", seats=seats)
    assert write("manager1", "/rounds/tour-2/void", reason="The game server failed")["status"] == "void"
    adjustment = write("auditor", "/rounds/tour-1/adjustments", seat=1, amount="2.50", reason="Complaint 17")
    write("manager1", f"/changes/{adjustment['id']}/approve")
    (found,) = get("auditor", "/rounds", player="tourist", outcome="folded", day="2026-03-01")["items"]
    assert (found["round"], found["net"], found["adjusted"]) == ("tour-1", "-10.00", "2.50")
    write("auditor", "/rounds/tour-2/complaints", seat=1, category="interrupted")
    write("auditor", "/complaints/K1/decide", outcome="upheld", amount="1", reason="It hung")
    assert get("auditor", "/complaints")["items"] == [get("auditor", "/complaints/K1")]
    assert get("auditor", "/rounds/tour-1")["verified"]
    assert b'lang="de"' in get("auditor", "/rounds/tour-1/seats/1/statement", lang="de")
    assert dispute_file.check(json.dumps(get("auditor", "/rounds/tour-1/dispute-file")).encode()).ok


def _deal_by_hand(casino, write):
    casino.approve_rules("pit", by_hand())
    assert write("dealer", "/tables/pit/recorded-rounds", dealer=DEALER, seats=[seat()])["recorded"]
    write("dealer", "/rounds/pit-1/paid", seats=[{"seat": 1, "paid": "40"}])
    right = write("auditor", "/rounds/pit-1/corrections", dealer="3s 3h Kd 8c 5d", reason="Misread")
    assert right["kind"] == "correction"


def _change_a_meter(get, write):
    for action, asked in (
        ("open", {"amount": "900", "currency": "USD"}),
        ("correct", {"amount": "5"}),
        ("move", {"to": "grand", "amount": "100"}),
    ):
        proposed = write("manager1", f"/meters/spare/{action}", reason="A reading", **asked)
        write("manager2", f"/changes/{proposed['id']}/approve")
    meters = {it["meter"]: it["amount"] for it in get("auditor", "/meters")["items"]}
    assert (meters["spare"], meters["grand"]) == ("805.00", "100.00")


def _check_and_report(get, look, call, register):
    anchors = {"key": get("game", "/key")["key"], "checkpoints": [get("admin", "/checkpoint")["checkpoint"]]}
    assert b"<script" in get("game", "/checker", html=True) and b"<script" not in get("game", "/checker")
    verdict = look("/verify", **anchors)
    assert verdict["ok"] and verdict["key_checked"] and verdict["checkpoint_entries"] == verdict["entries"]
    checks = look("/comply", profile="gli-19", **anchors)["checks"]
    assert {check["id"]: check["status"] for check in checks}["integrity"] == "pass"
    assert zipfile.ZipFile(io.BytesIO(look("/comply/pack", profile="gli-19"))).testzip() is None
    kept = f"/checks/{get('auditor', '/checks')['items'][0]['id']}"
    assert zipfile.is_zipfile(io.BytesIO(get("auditor", f"{kept}/pack")))
    signed = look(f"{kept}/sign-offs", requirement="rng_review", note="Lab report 26-114")
    assert [it["note"] for it in get("auditor", kept)["sign_offs"]] == [signed["note"]]
    assert not look("/verify", checkpoints=[anchors["checkpoints"][0].replace("\n", "\n1", 1)])["ok"]
    failed = get("auditor", "/checks")["items"][0]["id"]
    call("manager1", "POST", f"/checks/{failed}/acknowledge", json={"reason": "A mistyped checkpoint"})
    register.files.path(failed, "json").unlink()
    call("manager1", "POST", "/register/acknowledge", json={"reason": "Removed by mistake"})
    assert b"housebook_rounds_total" in get("admin", "/metrics")
    assert get("auditor", "/reports/performance", table="tour")["filters"] == {"table": "tour"}
    assert b"The game server failed" in get("auditor", "/reports/voids", format="csv", to="2026-03-01")
    sheet = "round,ante,player,dealer,decision,net\nr1,10,As Ad 5c 7h 9d,Ks Kd 2c 3h 8d,bet,20\n"
    mispaid = call(
        "auditor", "POST", "/reconcile", data={"shipped": "caribbean-stud"}, files={"file": ("a.csv", sheet)}
    )
    assert [(it["expected"], it["recorded"]) for it in mispaid["findings"]] == [("30.00", "20.00")]


def test_rules_and_profiles_never_name_a_file_on_the_server(served, tmp_path, monkeypatch):
    (tmp_path / "own.yaml").write_text("name: kept-on-disk\nextends: caribbean-stud\n")
    manager, path = served.api("manager1"), str(tmp_path / "own.yaml")
    for rules, expected in [
        ({"shipped": path}, (404, "no_such_rules")),
        ({"shipped": "../paytables/standard"}, (404, "no_such_rules")),
        ({"yaml": f"name: a\nextends: {path}"}, (422, "invalid_rules")),
        ({"yaml": f"name: a\ngame: caribbean\npaytable: {path}"}, (422, "invalid_rules")),
        ({"yaml": path}, (422, "invalid_rules")),
    ]:
        reply = manager.post("/changes", json={"rules": rules, "tables": ["main"], "reason": "Try"})
        assert refusal(reply) == expected and "kept-on-disk" not in reply.text
    (problem,) = ok(manager.post("/rules/validate", json={"yaml": f"name: a\nextends: {path}"}))["problems"]
    assert problem["line"] == 2 and "cannot name a file" in problem["message"]
    assert refusal(manager.post("/comply", json={"profile": path})) == (422, "profile_not_found")


@pytest.mark.parametrize("path", ["/users", "/tokens", "/tables", "/changes", "/rounds", "/rules/shipped"])
def test_pages_add_up_to_the_whole_list(served, clients, path):
    auditor = served.api("auditor")
    whole, items, query = ok(auditor.get(path))["items"], [], {"limit": 2}
    while query.get("after", True):
        page = ok(auditor.get(path, params=query))
        assert 0 < len(page["items"]) <= 2
        items, query["after"] = items + page["items"], page["next"]
    assert items == whole and len(whole) > 2
    assert refusal(auditor.get(path, params={"after": "nonsense"})) == (422, "bad_cursor")
    for mistaken in ({"limit": 1001}, {"limt": 2}, {"limit": [1, 2]}):
        assert refusal(auditor.get(path, params=mistaken)) == (422, "invalid_request")


def test_the_last_verification_is_remembered_and_anchors_that_do_not_fit_show(served, tmp_path):
    auditor = served.api("auditor")
    with Casino(tmp_path) as other:
        foreign = str(other.floor.journal.keys.signer().verifier)
    assert not ok(auditor.post("/verify", json={"key": foreign}))["ok"]
    assert [(it["by"], it["ok"]) for it in ok(auditor.get("/checks?limit=1"))["items"]] == [
        ("auditor", False)
    ]
    assert refusal(auditor.post("/verify", json={"key": "x"})) == (422, "bad_key")
    assert refusal(auditor.post("/verify", json={"checkpoints": ["x"]})) == (422, "bad_note")
