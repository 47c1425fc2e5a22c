"""Requests made up from the OpenAPI description, sound and unsound, never get a server error."""

import subprocess
import sys
from pathlib import Path

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode

from housebook.audit.verification.verify import verify
from housebook.server.access import GuardedRoute

USERS = {"dealer": "dealer", "manager": "manager1", "admin": "admin"}
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


@pytest.fixture
def roles(casino, served):
    """Each operation goes to a role that may use it, since any other is refused before it is read."""
    casino.play(2)
    casino.start(seats=2)
    yield {
        route.name: next(role for role in USERS if role in (route.access.roles or USERS))
        for route in served.app.routes
        if isinstance(route, GuardedRoute) and route.include_in_schema
    }
    assert verify(casino.path).ok


def test_a_few_made_up_requests_to_every_route(served, roles):
    schema = schemathesis.openapi.from_dict(served.client().get("/openapi.json").json())
    schema.config.generation.update(with_security_parameters=False)
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) == len(roles)
    for operation in operations:
        token = served.token(USERS[roles[operation.definition.raw["operationId"]]])
        cases = operation.as_strategy()
        if operation.body or operation.query:
            cases |= operation.as_strategy(generation_mode=GenerationMode.NEGATIVE)

        @settings(max_examples=3, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
        @given(cases)
        def sent(token, case):
            # A made-up table would be refused before the body was looked at.
            real = {"table": "main", "round": "main-3", "user": "manager2"}
            case.path_parameters = {name: real.get(name, it) for name, it in case.path_parameters.items()}
            if case.path.endswith("/rollovers"):  # or it would wait for the open round
                case.body = {"wait": 0}
            reply = case.call(base_url=served.url, headers={"Authorization": f"Bearer {token}"}, timeout=120)
            assert reply.status_code < 500 and reply.status_code != 401, reply.text

        sent(token)


@pytest.mark.slow
@pytest.mark.parametrize("role", USERS)
def test_every_phase_of_schemathesis(served, roles, tmp_path, role):
    # Revoking would soon hit the token in use, and every later request would be a 401.
    names = "|".join(
        name for name in roles if roles[name] == role and name not in ("revoke_token", "make_rollover")
    )
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{served.url}/openapi.json"]
    command += ["-H", f"Authorization: Bearer {served.token(USERS[role])}", "--checks", CHECKS, "--seed", "1"]
    command += ["--include-operation-id-regex", f"^({names})$", "--generation-database", "none"]
    command += ["--suppress-health-check", "all", "--request-timeout", "300", "--max-examples", "60"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
