"""The `podom` command: reading tables, writing reports and checking certificates."""
