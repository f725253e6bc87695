"""The two ways to write a Pig test: a triple, and the `pig` fixture."""
