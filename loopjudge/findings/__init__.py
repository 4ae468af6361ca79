"""Findings: the kinds, one finding, and what the settings make of it."""
