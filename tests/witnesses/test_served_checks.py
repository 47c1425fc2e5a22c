"""A witness policy in the checks that the service runs: at night, and for a command by `--url`."""

import asyncio
from contextlib import closing
from types import SimpleNamespace

import pytest

from housebook.audit.log import times
from housebook.audit.log.policy import policy_from
from housebook.floor.live_rollover import roll_over_live
from housebook.server.nightly.schedule import Nightly
from housebook.server.nightly.settings import nightly_settings
from housebook.server.service import Service
from support.casino import Casino, Clock
from support.commands import one_json
from support.service import Served
from support.witness import Witness, cosign, policy_file


@pytest.fixture
def casino(tmp_path):
    with Casino(tmp_path, clock=Clock(times.now())) as casino:
        casino.approve_rules()
        casino.play(every=0)
        yield casino


def night(casino, policy, step):
    """The runs that this step kept, and whether a failure then stands."""

    async def in_place(work, *args):
        return work(*args)

    with closing(Service(casino.floor)) as service:
        service.job, service.cosigner = in_place, SimpleNamespace(policy=policy_from(policy.read_text()))
        nightly = Nightly(service, nightly_settings("06:30", 2, ["malta"], None))
        before = len(service.checks.standing.checks)
        today = service.calendar.gaming_day(service.now)
        asyncio.run(nightly.steps[step](today, today))
        runs = service.checks.standing.checks[before:]
        return [(run.verified, len(run.logs), bool(run.anchors)) for run in runs], bool(
            service.checks.standing.failed_verifications
        )


@pytest.mark.parametrize("step", ["verification", "check of malta"])
def test_a_night_fails_until_the_quorum_has_cosigned(casino, tmp_path, step):
    with Witness("w", casino.path) as witness:
        policy = policy_file(tmp_path, witness)
        assert night(casino, policy, step) == ([(False, 1, True)], True)
        cosign(casino.path, policy)
        assert night(casino, policy, step) == ([(True, 1, True)], False)


def test_a_log_that_is_older_than_the_witnesses_is_verified_without_them(casino, tmp_path):
    roll_over_live(casino.floor, "admin")
    second = casino.floor.journal.path
    with Witness("w", second) as witness:
        policy = policy_file(tmp_path, witness)
        cosign(second, policy)
        assert night(casino, policy, "verification") == ([(True, 2, False), (True, 1, True)], False)

        roll_over_live(casino.floor, "admin")
        assert night(casino, policy, "verification") == ([(True, 3, False), (False, 2, True)], True)
        witness.trust(casino.floor.journal.path)
        cosign(casino.floor.journal.path, policy)
        assert night(casino, policy, "verification") == ([(True, 3, False), (True, 2, True)], False)


def test_verify_by_url_holds_the_log_to_a_policy_as_it_does_on_the_file(casino, tmp_path):
    with Witness("w", casino.path) as witness, Served(casino.floor) as served:
        policy, env = policy_file(tmp_path, witness), {"HOUSEBOOK_TOKEN": served.token("auditor")}
        by_url = "verify", "--url", served.url, "--policy", policy, "--max-lag", 0
        failed = one_json(*by_url, env=env, status=1)
        assert [finding["code"] for finding in failed["findings"]] == ["no_quorum"]
        cosign(casino.path, policy)
        passed = one_json(*by_url, env=env)
        on_the_file = one_json("verify", "--db", casino.path, "--policy", policy, "--max-lag", 0)
    assert passed["witnessed_entries"] == passed["entries"] == on_the_file["witnessed_entries"]
