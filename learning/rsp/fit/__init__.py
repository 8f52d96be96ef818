"""Maximum likelihood in an l1 ball, and the choice of its radius."""
