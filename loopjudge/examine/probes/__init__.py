"""Each probe answers one question about the change, and words its own findings."""
