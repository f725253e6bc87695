import pytest


@pytest.fixture(params=["jython", "jar"])
def define(request):
    """Pig Latin that makes functions of a file callable by their names, in each of the two ways."""

    def statements(file, *names, adapter="Udf"):
        if request.param == "jython":
            return f"REGISTER '{file}' USING jython;\n"
        defines = [f"DEFINE {name} org.pigkit.{adapter}('{file}', '{name}');\n" for name in names]
        return "REGISTER '$PIGKIT/pigkit.jar';\n" + "".join(defines)

    return statements
