"""Telling tests, settings and build products from source."""
