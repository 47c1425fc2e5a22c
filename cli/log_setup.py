"""Operational logging: structlog's lines of JSON, on standard error."""

import os
import sys
from contextlib import suppress

import structlog

from housebook.engine.errors import Refusal


class _BestEffortLogger(structlog.PrintLogger):
    """A full disk or a closed pipe loses a line, and never stops the work that the line was about."""

    def msg(self, message: str) -> None:
        with suppress(OSError):
            super().msg(message)

    debug = info = warning = error = msg


def configure_logging(default_level: str) -> None:
    """structlog's lines are for operations, and never the audit record."""
    level = os.environ.get("HOUSEBOOK_LOG_LEVEL", default_level).lower()
    if level not in ("debug", "info", "warning", "error"):
        raise Refusal("bad_setting", "HOUSEBOOK_LOG_LEVEL must be debug, info, warning or error.")
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.format_exc_info,
            structlog.processors.JSONRenderer(),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: _BestEffortLogger(sys.stderr),
    )
