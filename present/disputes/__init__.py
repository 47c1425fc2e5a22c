"""What an auditor reads and hands over."""
