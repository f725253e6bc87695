"""`pigkit new --from`: writes a triple for a script that exists.

`reading` has Pig read the script and supplies what it lacks, with the guesses of `usage`. `rows` finds rows
for each LOAD, and `writing` writes the files and says what to do next.
"""
