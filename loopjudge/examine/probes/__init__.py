"""Extra runs of the tests, each of which answers one question."""
