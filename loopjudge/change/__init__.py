"""What has changed since the baseline."""
