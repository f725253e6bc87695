"""`pigkit diff`: compares two results of any size.

`sides` runs a script or finds stored data, and `sources` reads each result a piece at a time. In `matching`,
DuckDB discards the rows that are exactly equal, and the tests' rules judge the rest. `report` words it.
On a cluster, a job of `cluster` discards equal rows first.
"""
