"""What became of the baseline's tests. Start with `findings`, which has the table."""
