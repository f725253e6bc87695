"""Plants bugs in scripts, one at a time, to find those that the tests would miss.

`mutants` lists the bugs, `planting` runs a job with one, and `trials` runs the tests on each.
"""
