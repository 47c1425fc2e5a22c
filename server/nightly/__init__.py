"""The work that a service does each night: a backup, a verification, the checks and the reports."""
