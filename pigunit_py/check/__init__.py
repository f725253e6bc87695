"""`pigkit check`: Pig's own errors, and rules for scripts that run and are wrong. All read the model.

To add a rule, write a function with `@rule` and list it in `checking.RULES`. Its test in tests/check/ runs
its example, and tests/check/rules_page.py writes its entry in the reference.
"""
