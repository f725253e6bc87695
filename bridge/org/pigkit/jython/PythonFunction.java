package org.pigkit.jython;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.pigkit.Adapter;
import org.pigkit.worker.PythonFile;
import org.python.core.Py;
import org.python.core.PyException;
import org.python.core.PyList;
import org.python.core.PyObject;
import org.python.core.PyUnicode;
import org.python.core.imp;

/** What the adapters to Jython share: they load the function, convert its results and report its failures. */
public abstract class PythonFunction<T> extends Adapter<T> {
    private PyObject binding;
    private ToPig result;

    protected PythonFunction(Class<?> kind, String[] definition) {
        super(kind, definition);
    }

    /** A pigkit.function.jython_binding.JythonBinding. */
    protected final PyObject binding() throws IOException {
        if (binding == null) {
            PythonFile file = file();
            // Python's files run once, and local mode runs tasks and combiners in threads of one JVM.
            synchronized (PythonFunction.class) {
                binding = adapterModule(file).__getattr__("JythonBinding").__call__(Py.newString(kind.getSimpleName()),
                    texts(Arrays.asList(definition)), new PyUnicode(file.file.getPath()), texts(file.importPath));
            }
        }
        return binding;
    }

    private static PyObject adapterModule(PythonFile file) throws IOException {
        try {
            // For a user's file, start Jython as USING jython does. pigkit's own files skip its slow `import site`.
            Path path = file.file.toPath(), library = PythonFile.library().toPath();
            if (!path.startsWith(library.resolve("udfs")) && !path.startsWith(library.resolve("pigkit"))) {
                Class.forName("org.apache.pig.scripting.jython.JythonScriptEngine$Interpreter");
            }
        } catch (ClassNotFoundException e) {
            throw new IOException(e);
        }
        PyList path = Py.getSystemState().path;
        PyObject library = new PyUnicode(PythonFile.library().getPath());
        if (Py.getSystemState().modules.__finditem__("pigkit") == null && !path.__contains__(library)) {
            path.insert(0, library);
        }
        return imp.importName("pigkit.function.jython_binding", false);
    }

    private static PyList texts(List<String> texts) {
        return new PyList(texts.stream().map(PyUnicode::new).toArray(PyObject[]::new));
    }

    public final Object toPig(PyObject value) throws IOException {
        if (result == null) {
            result = new ToPig(binding().invoke("result", Py.java2py(asWritten(getInputSchema()))));
        }
        return result.convert(value);
    }

    @Override
    public final Schema outputSchema(Schema input) {
        try {
            PythonFile file = file();
            if (file.lacksImports()) {
                file.shipImports((PyList) binding().invoke("imports"));
            }
            return Py.tojava(binding().invoke("output_schema", Py.java2py(asWritten(input))), Schema.class);
        } catch (PyException e) {
            throw new RuntimeException(failure(e).getMessage());
        } catch (IOException e) {
            throw new RuntimeException(e.getMessage(), e);
        }
    }

    /** Pig ships Jython only for USING jython. */
    @Override
    public final List<String> getShipFiles() {
        try {
            return Collections.singletonList(PythonFile.jarOf(PyObject.class).getPath());
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }

    public final IOException failure(PyException cause) {
        String function = definition[1] + " in " + definition[0] + ": ";
        PyObject refusal = cause.value.__findattr__("refusal");
        if (refusal != null) {
            return new IOException(function + refusal);
        }
        StringWriter traceback = new StringWriter();
        cause.printStackTrace(new PrintWriter(traceback, true));
        String python = traceback.toString().split("\n\tat ", 2)[0].trim();
        return new IOException(function + python, cause);
    }
}
