"""Words, URLs, email addresses, digests and base64. Runs on Jython and on Python 3."""
