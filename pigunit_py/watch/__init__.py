"""`pigkit test --watch`: runs the triples again that a saved file can affect."""
