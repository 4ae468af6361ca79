"""Listing the project's files. Every decision does, so nothing heavy is imported."""
