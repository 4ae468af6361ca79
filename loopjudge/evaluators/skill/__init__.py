"""Judging whether a skill-improvement loop should continue or stop."""
