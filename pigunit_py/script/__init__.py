"""Reads Pig Latin without running it: statements, parameters and causes of failure."""
