"""`pigkit new --from`: writes a triple for a script that exists.

`reading` has Pig read the script and supplies what it lacks. `usage` and `columns` guess what the script does
not declare, and `real` asks its real input. `writing` writes the files, has grow/ add rows, and says what to
do next.
"""
