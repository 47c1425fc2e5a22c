"""How the deals of a Caribbean game end under a strategy, counted once and then cached."""

from hashlib import sha256

import msgspec

from housebook.analysis import cache
from housebook.analysis.edge import DEFAULT_SEED, Edge, Progress
from housebook.analysis.strategies import check_name
from housebook.games.caribbean.maths.parameters import Parameters, Tally


def edge_of(params: Parameters, strategy: str, result: Tally) -> Edge:
    return Edge(
        -result.net(params), result.wagered(params), result.margin, strategy == "best" and bool(params.fees)
    )


def exchanges(params: Parameters, strategy: str) -> bool:
    return any(strategy == "best" or (strategy == "basic" and size == 5) for size, _ in params.fees)


def tally(
    params: Parameters,
    strategy: str,
    *,
    seed: str = DEFAULT_SEED,
    quick: bool = False,
    progress: Progress | None = None,
) -> Tally:
    """How the deals end. With `quick`, a rougher estimate will do where the full one is not in the cache."""
    check_name(strategy)
    sampled = exchanges(params, strategy)
    number = int.from_bytes(sha256(seed.encode()).digest()) if sampled else 0
    key = f"tally {params!r} {strategy} {number}"

    def work() -> bytes:
        # numpy is loaded only here, so that an answer from the cache comes at once.
        from housebook.games.caribbean.maths import betting, exchange
        from housebook.games.caribbean.maths.positions import positions

        if sampled:
            return msgspec.json.encode(
                exchange.estimate(params, strategy, number, quick, progress or _silent)
            )
        table = positions(params.deck, params.qualifier)
        bets = betting.first_bets(params, strategy, table)
        return msgspec.json.encode(Tally(betting.standing(params, table, bets, table.weights)))

    found = cache.read(key) or cache.kept(f"quick {key}" if quick and sampled else key, work)
    return msgspec.json.decode(found, type=Tally)


def _silent(done: int, total: int) -> None:
    pass
