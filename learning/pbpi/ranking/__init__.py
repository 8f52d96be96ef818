"""Label ranking by pairwise comparison."""
