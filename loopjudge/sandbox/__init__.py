"""A copy of the project in which files can be edited and the tests run."""
