"""Makes up the rows that reach a script's results and expose its bugs.

goals.py lists small changes to the script. For each, search.py edits rows (moves.py) until predicting.py
expects the change to show in a result. That is only a proposal: Pig runs all but its own commonest
functions (functions.py), and then the whole script (growing.py).
"""
