"""The completion judge: read a snapshot, decide purely, append one record."""
