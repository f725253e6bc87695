"""The mail loader. Runs on Python 3."""
