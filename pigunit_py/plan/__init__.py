"""The model of a script: Pig's own syntax tree and logical plan as dataclasses, and what follows from them.

engine/describing.py gives a `Model`. It describes a script; rows come only from running it.
"""
