"""Pictures of posets and verdicts. Importing this package loads matplotlib."""
