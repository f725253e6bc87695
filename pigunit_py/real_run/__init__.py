"""Runs a script on the user's own data, for `pigkit run` and `Pig()`: progress, printing and --overwrite."""
