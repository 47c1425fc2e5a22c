"""Users as the running service knows them: whether they can sign in, as well as what the log says."""

from housebook.audit.log.times import stamp_ms
from housebook.present.office.staff import AccountReply, LockoutReply, user_json
from housebook.server.service import Service


async def accounts(service: Service, *names: str) -> list[AccountReply]:
    """Those named, or else all of them by name."""
    floor = service.floor
    locked = {
        name: LockoutReply(until=stamp_ms(round(1000 * lockout.until)), everywhere=lockout.everywhere)
        for name, lockout in service.sessions.lockouts().items()
    }

    def account(name: str) -> AccountReply:
        has_password = floor.staff.password_stamp(name) is not None
        return {**user_json(floor.state, name), "has_password": has_password, "locked_out": locked.get(name)}

    return await service.transact(lambda: list(map(account, names or sorted(floor.state.users))))
