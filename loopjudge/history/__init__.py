"""A run round by round, read from its journal alone. Nothing here writes to the project."""
