"""The register of checks: every verification and compliance check, signed and chained.

It is kept beside the log and not in it, since a damaged log, and one that release 1.0 must still read,
can take no new kind of entry.
"""
