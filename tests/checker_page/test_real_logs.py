"""Files that real logs export. A field added to a round's entries fails here until the page has it."""

import json
import shutil
from pathlib import Path

import pytest

from housebook.audit.disputes import dispute_file
from housebook.audit.disputes.replay import replay
from housebook.audit.disputes.standalone import check_dispute
from housebook.audit.log.reader import read
from support.checker_page import verdicts
from support.every_kind import every_kind

RELEASED = Path(__file__).parents[1] / "released"


def exported(log):
    ended = log.select("kind IN ('round.settled', 'round.voided')")
    return {
        f"{log.head.origin} {it.round}": dispute_file.export(log, replay(log, it.round)) for it in list(ended)
    }


def with_every_kind_of_entry(folder):
    chain, test_log = every_kind(folder)
    return [*chain, test_log]


def of_the_releases(folder):
    return sorted(shutil.copytree(RELEASED, folder / "released").glob("*/*.db"))


@pytest.mark.parametrize("logs", [with_every_kind_of_entry, of_the_releases])
def test_every_round_of_the_logs_passes_the_page_and_the_script(page, tmp_path, logs):
    files = {name: file for path in logs(tmp_path) for name, file in read(path, exported).items()}
    assert len(files) > 30
    found = dict(zip(files, verdicts(page, files.values()), strict=True))
    assert found == dict.fromkeys(files, ("passed", set())), "see standalone/page/format.js"
    for file in files.values():
        check_dispute.check(json.loads(file), None)


def test_the_dispute_files_of_each_release_pass_the_page(page):
    files = [it.read_bytes() for it in RELEASED.rglob("*.json") if "dispute" in str(it.relative_to(RELEASED))]
    assert len(files) > 20 and verdicts(page, files) == [("passed", set())] * len(files)
