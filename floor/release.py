"""Which code is writing."""

from functools import cache

from housebook.audit.log.entries import Release


@cache
def this_release() -> Release:
    """Every installed file is read, so only a writer asks, and once in its process."""
    from housebook.compliance.digest import take

    digest = take()
    return Release(digest.version, digest.code)
