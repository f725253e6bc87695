"""Reads, compares, shows and writes rows by Pig's schema. Nothing here needs a JVM."""
