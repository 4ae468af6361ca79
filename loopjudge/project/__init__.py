"""The project's files, and the role of each."""
