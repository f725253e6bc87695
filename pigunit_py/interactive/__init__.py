"""Real Pig from Python, notebooks and `pigkit run --show`, on the engine's profile for real runs."""
