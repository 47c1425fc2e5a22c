"""The reports that inspectors ask for. `present.reports.render` turns one into a file."""

from housebook.reports.building import NAMES, Report, build, build_all

__all__ = ["NAMES", "Report", "build", "build_all"]
