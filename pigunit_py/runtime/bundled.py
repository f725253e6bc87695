"""Copies the sketch libraries into pigkit.jar, so that a script registers only one jar."""

import zipfile

from pigunit_py.runtime import jars

GROUP = "bundled"

# Datadog's jar holds no licence or notice of its own.
_NOTICE = """\
This jar includes these libraries, unchanged, each under the Apache License, Version 2.0.
The licence's text, and Apache's notices, are in META-INF/licenses/.

Apache DataSketches Java and Memory (org/apache/datasketches)

Datadog sketches-java (com/datadoghq)
Copyright 2021 Datadog, Inc.
This product includes software developed at Datadog (https://www.datadoghq.com/).
"""


def copy_into(target: zipfile.ZipFile) -> None:
    target.writestr("META-INF/THIRD-PARTY", _NOTICE)
    for path in jars.fetch(GROUP):
        with zipfile.ZipFile(path) as jar:
            for entry in jar.infolist():
                folder, _, name = entry.filename.rpartition("/")
                if folder == "META-INF" and name in ("LICENSE", "NOTICE"):
                    target.writestr(f"META-INF/licenses/{path.stem}/{name}", jar.read(entry))
                elif name.endswith(".class") and folder.startswith(("com/", "org/")):
                    target.writestr(entry, jar.read(entry))
