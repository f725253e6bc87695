"""The engine's other half, which Jython runs inside the JVM as the package `pigkit_engine`."""

from java.lang import Class, ClassLoader, Thread

# Each builds its grammar's tables as it loads. Another core does that while Jython imports the engine.
_PARSERS = ("QueryParser", "QueryLexer", "AstValidator", "LogicalPlanGenerator")


def _load_parsers():
    # type: () -> None
    for name in _PARSERS:
        Class.forName("org.apache.pig.parser." + name, True, ClassLoader.getSystemClassLoader())


Thread(_load_parsers).start()
