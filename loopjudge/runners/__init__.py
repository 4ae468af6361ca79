"""Test output -> TestRun, with a module per format."""
