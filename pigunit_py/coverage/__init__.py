"""Shows which statements and branches of a script the tests miss. It runs on Python 3.

After a test, its script runs once more with probes (engine/jvm/probes.py). outline.py says what there is to
cover, matching.py and counting.py credit the probes' counts to it, and recorder.py adds up the tests.
"""
