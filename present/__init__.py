"""Results as words and pages."""
