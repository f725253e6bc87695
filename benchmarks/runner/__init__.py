"""What every benchmark topic shares."""
