"""The managers' and admins' work."""
