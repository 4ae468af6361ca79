"""Running the commands in `[checks]`."""
