"""The parameter values at which one distribution dominates another."""
