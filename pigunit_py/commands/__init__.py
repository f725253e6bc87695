"""One module for each subcommand of `pigkit`."""
