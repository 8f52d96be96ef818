"""From a verdict on samples to a claim about their populations."""
