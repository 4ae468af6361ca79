"""Judges the working tree against an agent-bober sprint contract, and advances the plan."""
