"""A scripted agent, played against the real watcher in a temporary project."""
