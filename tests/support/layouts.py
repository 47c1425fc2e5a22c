"""Logs in the layout of release 1.0, written by today's code."""

from unittest.mock import patch


def born_in_layout_one():
    return patch("housebook.floor.new_log.newest_layout", lambda: 1)
