"""Gets and starts Pig, runs scripts and compares rows."""
