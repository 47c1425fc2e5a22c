"""Run every benchmark, or those named, and print the tables of docs/performance.md."""

import sys
from importlib import import_module

from figures import show

TOPICS = (
    "ranking",
    "analysis_speed",
    "banked_speed",
    "writer",
    "verify",
    "banked",
    "disputes",
    "history",
    "chain",
    "reconcile",
    "comply",
    "reports",
    "floor_page",
    "service",
    "feed",
    "mirror",
    "rollover",
)

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(TOPICS):
        sys.exit(f"There is no benchmark {min(unknown)}. Choose from {', '.join(TOPICS)}.")
    for topic in sys.argv[1:] or TOPICS:
        benchmark = import_module(topic)
        print(f"\n## {topic}\n")
        show(benchmark.measure())
        if topic == "verify":
            print(f"\n{benchmark.ten_years()}")
