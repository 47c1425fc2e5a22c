"""A game is solved once, and then read from the cache. numpy is loaded only when that has no answer."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING

import msgspec

from housebook.analysis import cache
from housebook.analysis.edge import Progress
from housebook.games.banked.maths.parameters import Parameters, Tally

if TYPE_CHECKING:
    from housebook.games.banked.maths.induction import Solver
    from housebook.games.banked.maths.policy import Policy

Advance = Callable[[float], None]  # is told the share of the work that is done
_STEPS = 1000
_COUNTING = 0.45  # roughly the share of a first analysis that goes on the dealer's holdings


def in_steps(progress: Progress | None) -> Advance:
    return lambda share: progress(int(share * _STEPS), _STEPS) if progress else None


def part(advance: Advance, start: float, stop: float) -> Advance:
    return lambda share: advance(start + share * (stop - start))


def _solver(params: Parameters, advance: Advance) -> "Solver":
    advance(0)
    from housebook.games.banked.maths.induction import Solver
    from housebook.games.banked.maths.showdowns import showdowns

    counted = showdowns(params.shape, params.qualifier, part(advance, 0, _COUNTING))
    return Solver(params, counted, part(advance, _COUNTING, 1))


def _solve(params: Parameters, advance: Advance) -> tuple[Tally, "Policy"]:
    solver = _solver(params, advance)
    counted = solver.tally()
    cache.write(f"policy {params!r}", solver.policy.stored())
    cache.write(f"tally {params!r}", msgspec.json.encode(counted))
    return counted, solver.policy


def tally(params: Parameters, advance: Advance) -> Tally:
    found = cache.read(f"tally {params!r}")
    return msgspec.json.decode(found, type=Tally) if found else _solve(params, advance)[0]


def house_edge(params: Parameters, advance: Advance) -> Fraction:
    """The edge alone, which takes about half the work of a tally."""
    if found := cache.read(f"tally {params!r}"):
        net = msgspec.json.decode(found, type=Tally).net(params)
    else:
        net = int(cache.kept(f"net {params!r}", lambda: b"%d" % _solver(params, advance).net))
    return Fraction(-net, params.deals * params.ante)


@lru_cache(maxsize=8)
def policy(params: Parameters) -> "Policy":
    from housebook.games.banked.maths.policy import Policy
    from housebook.games.banked.maths.showdowns import showdowns

    if found := cache.read(f"policy {params!r}"):
        return Policy.read(params.shape, showdowns(params.shape, params.qualifier, in_steps(None)), found)
    return _solve(params, in_steps(None))[1]
