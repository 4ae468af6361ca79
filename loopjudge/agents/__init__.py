"""Putting the judge into a coding agent: stop hooks, `/evolving-loop`, and the doctor."""
