"""How Pig calls decorated functions on Jython. Runs on Jython only."""
