"""The half of the function API that runs only on Jython, inside Pig."""
