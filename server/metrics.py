"""The figures of `/metrics`. No label takes its value from a request, so their number is bounded."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from housebook.floor.journal import Journal

MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_PREFIX = "housebook"
_COMMIT_BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)

GaugeValue = float | Mapping[str, float] | None  # a mapping is by the label's value, and None is no sample


class _Gauge(NamedTuple):
    name: str
    help: str
    read: Callable[[], GaugeValue]
    label: str | None


class Metrics:
    def __init__(self, journal: Journal) -> None:
        self._journal, self._gauges = journal, list[_Gauge]()
        self._registry = registry = CollectorRegistry()
        registry.register(self)
        self.refusals = Counter(
            "refusals", "Requests that were refused, by error code.", ["code"], _PREFIX, registry=registry
        )
        journal.on_commit_timed = Histogram(
            "commit_seconds",
            "The time taken to sign a batch of entries and put it on disk.",
            namespace=_PREFIX,
            registry=registry,
            buckets=_COMMIT_BUCKETS,
        ).observe
        self.gauge("open_rounds", "Rounds in play.", lambda: len(journal.state.open_rounds))

    def gauge(
        self, name: str, help: str, read: Callable[[], GaugeValue], *, label: str | None = None
    ) -> None:
        """`read` is called at each scrape, on the event loop, so it only reads memory."""
        self._gauges.append(_Gauge(f"{_PREFIX}_{name}", help, read, label))

    def collect(self) -> Iterator[Metric]:
        rounds = sum(self._journal.state.rounds.copy().values())  # a copy, since the writer may add a table
        yield CounterMetricFamily(f"{_PREFIX}_rounds", "Rounds started, at all tables.", rounds)
        for name, help, read, label in self._gauges:
            family, reading = GaugeMetricFamily(name, help, labels=[label] if label else []), read()
            if isinstance(reading, Mapping):
                for key, value in reading.items():
                    family.add_metric([key], value)
            elif reading is not None:
                family.add_metric([], reading)
            yield family

    def text(self) -> bytes:
        return generate_latest(self._registry)
