"""Statistical tests of dealt cards."""
