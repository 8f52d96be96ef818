"""The experiments that the notebooks and `podom reproduce` both run."""
