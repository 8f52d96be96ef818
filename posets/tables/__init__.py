"""DataFrames with several outcome columns: comparing their groups and ranking their rows."""
