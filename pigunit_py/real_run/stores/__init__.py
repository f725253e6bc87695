"""Guards the local folders that a run stores into: locks them, records them, and does --overwrite.

Java's Stores.java reports each plan that Pig is about to launch, and this package decides. It runs as a
child process of the JVM, so it sees the same paths in a container, and it tidies up however the JVM ends.
It may import only the standard library.
"""
