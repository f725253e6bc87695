"""Modules that a user's functions and loaders import."""
