"""The exam: tests that the judged agent did not write."""
