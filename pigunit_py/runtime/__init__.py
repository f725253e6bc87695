"""Gets Java, the jars and the library, and starts Pig with them. Runs on Python 3.

Each step imports only those above it:

    jars                  own_files, records, pruning, cache, stack, repository, jars
    --requirements        packages
    any JVM               java, watchdog, image, docker, jvm
    what a JVM builds     tools, relocation, compiler, bundled, library, export
    Pig's JVM             cluster, installation, modes, archive, launcher, patches
"""
