"""`pigkit lineage`. `summary` asks the model about a script; each other file shows that in one format."""
