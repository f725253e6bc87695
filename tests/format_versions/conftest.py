# The tests run copies of these folders, so that --pig-update can never rewrite them.
collect_ignore_glob = ["[0-9]*"]
