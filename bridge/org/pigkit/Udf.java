package org.pigkit;

import java.io.IOException;
import org.apache.pig.data.Tuple;
import org.pigkit.jython.PythonFunction;
import org.pigkit.jython.ToPython;
import org.python.core.PyException;
import org.python.core.PyObject;

/** A Python function with {@code @outputSchema}: {@code DEFINE f org.pigkit.Udf('file.py', 'name', 'option=value');} */
public class Udf extends PythonFunction<Object> {
    private PyObject function;
    private ToPython toPython;
    private String[] optionNames;
    private PyObject[] optionValues;
    private boolean hasArguments;

    public Udf(String... definition) {
        super(Udf.class, definition);
    }

    public Udf() {
        this(new String[0]);
    }

    @Override
    public Object exec(Tuple input) throws IOException {
        try {
            if (function == null) {
                bind();
            }
            int options = optionValues.length;
            PyObject[] arguments = hasArguments ? toPython.fields(input, options) : new PyObject[options];
            System.arraycopy(optionValues, 0, arguments, arguments.length - options, options);
            return toPig(function.__call__(arguments, optionNames));
        } catch (PyException e) {
            throw failure(e);
        }
    }

    private void bind() throws IOException {
        PyObject options = binding().__getattr__("options").invoke("items");
        optionNames = new String[options.__len__()];
        optionValues = new PyObject[optionNames.length];
        for (int i = 0; i < optionNames.length; i++) {
            optionNames[i] = options.__getitem__(i).__getitem__(0).toString().intern();
            optionValues[i] = options.__getitem__(i).__getitem__(1);
        }
        hasArguments = hasArguments();
        toPython = new ToPython(binding());
        function = binding().__getattr__("declared").__getattr__("target");
    }
}
