"""The `mmec` command: one module for each subcommand."""
