"""Scoring the delivered tickets of a KittyClaw board."""
