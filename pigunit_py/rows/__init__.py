"""Reads, compares, shows and writes rows by Pig's schema. Nothing here needs a JVM.

The rules of comparison have one file each: `equality` for values, and `order` for rows and bags.
`comparison` applies them to a result, and `diff` shows what differs.
"""
