"""Settings that shorten a local run and change no result."""

LOCAL_PROPERTIES = {
    "pig.jobcontrol.sleep": "5",  # milliseconds between looks at a job; Pig's own choice is 100
}
