"""Roll-outs, and the preferences between actions that they show."""
