"""Names the jar that has a class which one of Pig's own features needs, and the pinned Pig leaves out."""

import re

from pigunit_py.runtime import stack

# By a pattern for the class's name. The versions are those in Pig's ivy/libraries.properties.
_JARS = {
    r"org\.apache\.hadoop\.hbase\.": "org.apache.hbase:hbase-shaded-mapreduce:2.4.14",
    r"org\.apache\.accumulo\.": "org.apache.accumulo:accumulo-core:1.6.0",
    r"org\.apache\.trevni\.": "org.apache.avro:trevni-core:1.7.7 org.apache.avro:trevni-avro:1.7.7",
    r"(org\.apache\.)?parquet\.": "org.apache.parquet:parquet-pig-bundle:1.9.0",
    r"(org\.codehaus\.)?groovy\.": "org.codehaus.groovy:groovy-all:2.4.21 org.apache.ivy:ivy:2.2.0",
    r"org\.jruby\.": "org.jruby:jruby-complete:1.7.26",
    r"org\.mozilla\.javascript\.": "rhino:js:1.7R2",
    # In Grunt, where no script told that it would be needed.
    r"org\.apache\.(hadoop\.hive|orc)\.": " ".join(jar.coordinate for jar in stack.pinned("hive-3")),
}
_MISSING = re.compile(r"(?:NoClassDefFoundError|ClassNotFoundException): (?:Class )?([\w./]+)")


def advice(cause: str) -> list[str]:
    for name in _MISSING.findall(cause):
        for pattern, coordinates in _JARS.items():
            if re.match(pattern, name.replace("/", ".")):
                return [f"Pig lacks a jar. Set PIG_CLASSPATH=$(pigkit classpath --only {coordinates})"]
    return []
