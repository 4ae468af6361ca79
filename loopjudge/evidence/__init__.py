"""Evidence that we gather ourselves: the checks, the baseline and the scratch copy."""
