"""The engine's other half, which Jython runs inside the JVM as the package `pigkit_engine`.

Python 3 imports only messages.py from here.
"""
