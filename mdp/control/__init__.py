"""Decision processes with numeric rewards."""
