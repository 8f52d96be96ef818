"""Verdicts on whether one distribution is at least as good as another."""
