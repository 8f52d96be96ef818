"""Linear programs in rationals."""
