"""House rules: whether they are valid, how two differ, and what that costs."""
