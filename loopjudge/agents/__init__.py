"""Stop-event protocols and installation, a module per coding agent."""
