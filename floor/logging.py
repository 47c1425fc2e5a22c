"""The operational log. It is never the audit record, and never holds a secret."""

import logging

import structlog
from structlog.typing import FilteringBoundLogger


def logger() -> FilteringBoundLogger:
    # Unconfigured, structlog would print into the output of a program that embeds us.
    sink = None if structlog.is_configured() else logging.getLogger("housebook")
    bound: FilteringBoundLogger = structlog.wrap_logger(sink)
    return bound
