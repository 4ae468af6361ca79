"""Proposing the checks that a project's own files name. No command is run to find them."""
