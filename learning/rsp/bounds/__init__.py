"""How many demonstrations it takes, and what those in hand guarantee."""
