"""The page as a player meets it, in Chromium at a phone's size."""

import json
from pathlib import Path
from random import Random

import pytest

from housebook.audit.disputes import dispute_file
from housebook.audit.log.notes import Signer
from housebook.audit.log.policy import policy_from
from housebook.engine.rules import to_document
from housebook.language.words import Words
from support.browser import axe_source
from support.checker_page import as_bytes, choose, our_verdict, steps, verdicts
from support.commands import run
from support.forgery import spelled
from support.rounds import shipped
from support.signed_rounds import CREATED, SIGNER, random_round, signed_file, signed_under
from support.witness import Cosigning

RELEASED = Path(__file__).parents[1] / "released" / "1.0"
RULES = shipped("caribbean-stud-progressive")


def a_round():
    return random_round(Random(8), RULES, seats=2, void=0)


def written(folder, name, text):
    (folder / name).write_text(f"{text}\n")
    return folder / name


def test_a_file_of_release_1_0_passes_under_its_key_and_under_no_other(opened):
    file = (RELEASED / "dispute.json").read_bytes()
    verdict, text = choose(
        page := opened("--key", RELEASED / "next.pub", "--key", RELEASED / "casino.pub"), file
    )
    assert verdict == "passed"
    assert "This round checks out" in text
    assert "came from the file itself" not in text
    assert not page.is_visible("#own-key")
    replayed = dispute_file.check(file).replay
    for settled in replayed.result.seats:
        assert Words().hand(settled.hand.strength) in text
        assert replayed.rules.currency.labelled(abs(settled.net)) in text
    assert page.locator("#report svg.card").count() >= 5 + 5 * len(replayed.result.seats)

    verdict, text = choose(page, signed_file(RULES, a_round()))
    assert (verdict, steps(page)["signature"], page.locator("#report svg").count()) == ("failed", "failed", 0)
    assert "proved" not in steps(page).values()


def test_without_a_key_it_says_so_until_one_is_pasted(page):
    verdict, text = choose(page, signed_file(RULES, a_round()))
    assert verdict == "passed"
    assert "The key came from the file itself" in page.inner_text(".verdict")
    assert "checks out" not in text
    assert steps(page)["witnesses"] == "unchecked"
    page.click("#key-label")
    for key, said in (
        (f" {SIGNER.verifier}\n", "This round checks out"),
        (str(SIGNER.verifier)[:-1], "cut short or mistyped"),
        (str(Signer("other", bytes(32)).verifier), "a new key with each new log"),
        (str(Signer(SIGNER.verifier.name, bytes(range(1, 33))).verifier), "names another key"),
    ):
        page.fill("#key", key)
        assert said in page.inner_text(".verdict")


def test_a_short_payment_is_named_in_every_language_and_fits_a_phone(opened):
    entries = a_round()
    entries[-1]["result"]["seats"][1]["net"] -= 5025
    page = opened(locale="es-MX", viewport={"width": 320, "height": 640})
    assert choose(page, signed_file(RULES, entries))[0] == "failed"
    assert page.get_attribute("html", "lang") == "es"
    assert page.evaluate("document.querySelector('.verdict h2').getBoundingClientRect().bottom < innerHeight")
    assert (steps(page)["cards"], steps(page)["payout"]) == ("proved", "failed")
    meter = entries[-1]["result"]["meter"]["before"]["amount"]
    for language in ("en", "de", "es", "uk"):
        page.select_option("#language", language)
        page.evaluate("document.querySelectorAll('details').forEach((it) => (it.open = true))")
        words, text = Words(language), page.inner_text("#report").replace("\xa0", " ")
        owed = words.gettext("The player is owed {amount}.", amount=words.money(RULES.currency, 5025))
        assert owed in page.inner_text(".verdict").replace("\xa0", " ")
        assert words.money(RULES.currency, meter) in page.inner_text(".unproved").replace("\xa0", " ")
        assert ("That the" in text) == (language == "en")
        assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_a_player_is_shown_the_five_cards_that_count_why_they_lost_and_the_time_by_their_clock(opened):
    rules, page = shipped("ultimate-texas-holdem"), opened(timezone_id="Europe/Berlin")
    _, text = choose(page, signed_file(rules, random_round(Random(3), rules, seats=1, void=0)))
    best = page.locator("figure", has_text="The best five")
    assert best.all_inner_texts()[0].split("\n")[-1] == "Straight (seven high)"
    assert best.first.locator("text").all_text_contents() == ["7", "6", "5", "4", "3"]
    assert "The category decides: Straight beats High card." in text
    assert "1:00:00 PM GMT+1" in text.replace("\u202f", " ")
    page.evaluate("document.querySelectorAll('details').forEach((it) => (it.open = true))")
    assert "Any other hand\npush" in page.inner_text("#report")
    page.evaluate(axe_source())
    faults = page.evaluate("axe.run({ preload: false }).then((it) => it.violations.map(({ id }) => id))")
    assert faults == []


def test_a_meter_that_the_round_opened_is_said_to_stand_at_its_reset(page):
    file = (RELEASED / "dispute.json").read_bytes()
    replayed = dispute_file.check(file).replay
    assert replayed.result.meter.new
    reset = replayed.rules.currency.labelled(replayed.rules.side_bets.jackpot.reset)
    assert f"really stood at {reset}." in choose(page, file)[1]


def test_a_player_is_shown_their_client_seed_and_that_a_voids_cause_is_not_proved(page):
    told = {}
    for void in (0, 1):
        entries = next(
            made
            for seed in range(50)
            if (made := random_round(Random(seed), RULES, seats=1, void=void))[0].get("client_seed")
            and (made[-1]["kind"] == "round.voided") == void
        )
        verdict, told[void] = choose(page, signed_file(RULES, entries))
        assert verdict == "passed" and "Client seed" in told[void] and "that you chose after" in told[void]
        assert page.inner_text("dd bdi") == entries[0]["client_seed"]
        assert ("voided" in page.inner_text(".verdict")) == void
        assert "what you remember" in page.inner_text(".verdict")
    assert ["good cause" in told[void] for void in (0, 1)] == [False, True]


def test_nothing_is_said_to_be_owed_when_the_shuffle_is_in_doubt(page):
    entries = a_round()
    entries[-1]["seed"] = "0" * 64
    verdict, text = choose(page, signed_file(RULES, entries))
    assert (verdict, steps(page)["cards"]) == ("failed", "failed")
    assert "is owed" not in text
    assert "overpaid" not in text


def test_a_policys_quorum_is_counted_as_the_command_counts_it(opened, tmp_path):
    one, two, three, stranger = map(Cosigning, ("one", "two", "three", "stranger"))
    lines = [f"witness {it.name} {it.key} https://{it.name}.example" for it in (one, two, three)]
    text = "\n".join(
        [f"log {SIGNER.verifier}", *lines, "group g any two three", "group q 2 one g", "quorum q"]
    )
    page, file = opened("--policy", written(tmp_path, "policy", text)), signed_file(RULES, a_round())
    head, other_head = file["head"], signed_file(RULES, a_round()[:1])["head"]
    enough = [one.line(head) + three.line(head), two.line(other_head) + two.line(head) + one.line(head)]
    too_few = [
        "",
        one.line(head) + one.line(head, 1000),
        two.line(head) + three.line(head),
        one.line(head) + stranger.line(head),
        one.line(head) + two.line(other_head),
        one.line(head) + two.line(head, 0),
        one.line(head) + two.line(head, two.clock() + 3600),
        one.line(head) + two.line(head, 2**64 - 1),
        one.line(head) + two.line(head)[:-5] + "\n",
    ]
    files = [file | {"head": head + more} for more in enough + too_few]
    assert verdicts(page, files) == [("passed", set())] * 2 + [("failed", {"no_quorum"})] * len(too_few)
    ours = [dispute_file.check(as_bytes(it), policy=policy_from(text)).ok for it in files]
    assert ours == [True] * 2 + [False] * len(too_few)
    assert "This round checks out" in choose(page, files[0])[1]
    assert steps(page)["witnesses"] == "proved"
    assert "only one version" not in page.inner_text(".unproved")
    choose(page, files[-1])
    assert "only one version" in page.inner_text(".unproved")
    assert verdicts(page, [(RELEASED / "dispute.json").read_bytes()]) == [("failed", {"log_not_in_policy"})]


def test_a_stock_witnesss_cosignature_verifies(page):
    log_key = (
        "housebook/a99d611549395355e166e8e5c608b872+7bb59b56+AbI1s2AGp1qnTcY7iscAndO9DrKAepOMesWzTpwcnDGZ"
    )
    origin = log_key.partition("+")[0]
    note = (
        f"{origin}\n9\nO6ziVmVAuP0ytW1HT0Nf/z3soS25ZtTNfSSDy6PPcoY=\n\n— {origin} "
        "e7WbVnNoirrm3XBz7tiYz3FVkl7D4bmfFa7k/zKTU12i+WvAu3OKe5pvyPsUM27C8cuzDS/VLkk6I5NkZv2jvXlGJgU=\n"
        "— example.com/w GSr7mAAAAABrLqG0UOzKgW3FPTnO7y7ZbtIEEgUZZu7Nq07ICkM5nF/DYS2SMq+0Maip6F2T5RKBvj5"
        "jgauACk3dBMBhjEzlJ3+1Ag==\n"
    )
    time = page.evaluate(
        """async ([note, log, witness]) =>
            cosignedAt(await openHead(note, await parseKey(log, 1)), await parseKey(witness, 4), Infinity)""",
        [note, log_key, "example.com/w+192afb98+BIGoVBO0t0d5+DM8CpzNhU1PrUlShNKPKWj99KyKt45m"],
    )
    assert time == 0x6B2EA1B4


def test_any_change_to_a_file_that_nobody_signed_again_fails(page):
    file = json.loads((RELEASED / "dispute.json").read_bytes())
    entries, changed = file["entries"], []

    def altered(text, step):
        yield from (text[:at] + chr(ord(text[at]) ^ 1) + text[at + 1 :] for at in range(0, len(text), step))
        yield from (text[:-1], text + " ", "", text + "\ud800", None, 1, [])

    for key, step in (("round", 1), ("head", 3), ("rules", 200)):
        changed += [file | {key: it} for it in altered(file[key], step)]
    for at, item in enumerate(entries):
        proof = item["proof"]
        others = [[item | {"entry": it}] for it in altered(item["entry"], 300)]
        others += [
            [item | {"proof": it}] for it in (proof[1:], proof[::-1], proof * 2, [*map(str.upper, proof)])
        ]
        changed += [
            file | {"entries": entries[:at] + it + entries[at + 1 :]} for it in [*others, [], [item] * 2]
        ]
    changed += [
        file | {"entries": [entries[0], *entries[:0:-1]]},
        file | {"note": 1},
        file | {"version": 1.0},
    ]
    found = verdicts(page, [file, *changed])
    assert [verdict == "passed" for verdict, _ in found] == [True] + [False] * len(changed)


def test_what_javascript_would_forgive_is_refused(page):
    entries, file = a_round(), signed_file(RULES, a_round())
    head, start, end = file["head"], spelled(entries[0]), spelled(entries[-1])
    ante = b'"ante":%d' % entries[0]["seats"][0]["ante"]
    starts = [
        start.replace(ante, b'"ante":1,' + ante),
        start.replace(ante, ante + b".0"),
        start.replace(ante, ante + b"e0"),
        start.replace(ante, ante.replace(b":", b": ")),
        start.replace(b'"p1"', b'"\\ud800"'),
        start.replace(b'"p1"', b'"p\\u0031"'),
        start.replace(b'"p1"', b'"p\\u0000"'),
        start.replace(b'{"by"', b'{"__proto__":{},"by"'),
        start.replace(b'"side_bets":{', b'"side_bets":{"constructor":100,'),
    ]
    # One unit is lost if this is read as a JavaScript number.
    meter = entries[-1]["result"]["meter"]
    meter.pop("new", None)
    meter["house"], meter["before"]["amount"] = 0, 2**60
    meter["after"]["amount"] = 2**60 + meter["contributions"] - meter["prizes"]
    exact = signed_file(RULES, entries)
    meter["after"]["amount"] += 1
    replacement = signed_file(RULES, a_round(), CREATED | {"operator": "\ufffd"})
    first = replacement["entries"][0]
    files = [
        *(signed_file(RULES, [it, *entries[1:-1], end]) for it in starts),
        signed_file(RULES, entries),
        json.dumps(replacement).replace("\\ufffd", "\\ud800").encode(),
        file | {"head": head[:-2] + "\n"},
        file | {"head": head[:-3] + chr(ord(head[-3]) + 1) + "=\n"},
        file | {"head": head[:-9] + " " + head[-9:]},
        as_bytes(file).replace(b'"round":', b'"round": "main-2", "round":', 1),
    ]
    assert "\ufffd" in first["entry"]
    for check in (lambda them: verdicts(page, them), lambda them: map(our_verdict, them)):
        passed = [verdict == "passed" for verdict, _ in check([exact, replacement, *files])]
        assert passed == [True, True] + [False] * len(files)


def test_rules_or_entries_that_it_does_not_know_cannot_be_checked(page):
    document, entries = to_document(RULES), a_round()
    newer = [{"game": "craps"}, {"semantics": 2}, {"rake": 5}, {"dealt": "by_machine"}]
    files = [signed_file(*signed_under(document | it, entries)) for it in newer]
    files += [signed_file(RULES, [*entries[:-1], entries[-1] | it]) for it in ({"v": 3}, {"tip": 1})]
    files += [signed_file(RULES, [*entries, {"kind": "round.tipped", "seq": len(entries) + 1, "v": 1}])]
    files += [signed_file(RULES, entries) | {"version": 2}]
    assert verdicts(page, files) == [("cannot", {"newer_format"})] * len(files)
    assert "Ask for a newer page" in choose(page, files[0])[1]
    assert steps(page)["payout"] == "unchecked"


def test_a_file_passes_however_it_was_saved_and_what_is_none_is_refused_with_the_cause(page):
    text = json.dumps(signed_file(RULES, a_round()), indent=1, ensure_ascii=False).replace("\n", "\r\n")
    encodings = ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32", "utf-32-be")
    assert verdicts(page, [text.encode(it) for it in encodings]) == [("passed", set())] * len(encodings)
    content = text.encode()
    assert choose(page, content.ljust(dispute_file.MAX_FILE_BYTES))[0] == "passed"
    for cause, spoiled in {
        "over 1 MiB": content.ljust(dispute_file.MAX_FILE_BYTES + 1),
        "cut short": content[: len(content) // 2],
        "line 1, column 1": b"",
        "not text": b"\x89PNG\r\n",
        "nested": b"[" * 100_000,
        "too long": b"9" * 1_000_000,
        "does not say": b"[]",
        "more text": content * 2,
    }.items():
        verdict, said = choose(page, spoiled)
        assert (verdict, cause in said, "Proved" in said) == ("cannot", True, False), said
        assert ("not a whole" in said) == (cause in ("cut short", "line 1, column 1", "more text")), said
    assert "another kind of file" in choose(page, b"<!doctype html><title>Statement</title>")[1]


def test_a_files_text_stays_text(page):
    markup, entries = "<img src=x onerror=alert(1)></script>{seat}", a_round()
    entries[0]["seats"][0]["player"] = markup + "\u202e" + "W" * 80
    document, entries = signed_under(to_document(RULES) | {"name": markup}, entries)
    verdict, text = choose(page, signed_file(document, entries, CREATED | {"operator": markup}), name=markup)
    assert (verdict, text.count(markup), page.locator("img").count()) == ("passed", 3, 0)
    assert "\\u{202e}" in text
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_content_policy_stops_a_request_and_new_markup(page, opened):
    assert page.evaluate("fetch('data:,x').then(() => 'fetched', () => 'refused')") == "refused"
    assert "TrustedHTML" in page.evaluate(
        "try { document.body.innerHTML = 'x' } catch (error) { error.message }"
    )
    opened.faults.clear()


@pytest.mark.parametrize(
    ("lack", "said"),
    [
        ("delete Crypto.prototype.subtle", "no WebCrypto"),
        (
            "if (crypto.subtle) crypto.subtle.importKey = () => Promise.reject(new DOMException('No'))",
            "Ed25519",
        ),
    ],
)
def test_a_browser_that_lacks_a_part_of_webcrypto_is_told_so(opened, lack, said):
    page = opened(before=lack)
    assert said in page.inner_text(".verdict")
    verdict, text = choose(page, signed_file(RULES, a_round()))
    assert (verdict, said in text) == ("cannot", True)


def test_without_javascript_it_says_what_it_needs(opened):
    page = opened(java_script_enabled=False)
    assert "needs JavaScript" in page.inner_text("main")
    assert not page.is_visible("#file-label")


def test_a_bad_key_or_policy_writes_no_page(tmp_path):
    bad, output = written(tmp_path, "bad", "quorum nobody"), tmp_path / "check.html"
    for options, said in (
        (("--html", "--key", bad), "not a verifier key"),
        (("--html", "--policy", bad), "bad:1"),
        (("--key", RELEASED / "casino.pub"), "go with --html"),
    ):
        assert said in run("dispute", "checker", *options, "-o", output, status=2).stderr
    assert not output.exists()
