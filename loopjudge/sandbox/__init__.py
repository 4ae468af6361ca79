"""Running tests on other files than today's, so that nothing they do outlives the run."""
