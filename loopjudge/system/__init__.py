"""Files, locks, processes, git, jq and the grader. Nothing here knows of verdicts."""
