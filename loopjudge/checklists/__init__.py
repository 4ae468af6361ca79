"""The items of a plan: a Markdown checklist, or a list in JSON."""
