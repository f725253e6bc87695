package org.pigkit.jython;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Map;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;
import org.python.core.Py;
import org.python.core.PyDictionary;
import org.python.core.PyException;
import org.python.core.PyFloat;
import org.python.core.PyList;
import org.python.core.PyObject;
import org.python.core.PyString;
import org.python.core.PyTuple;
import org.python.core.PyUnicode;

/** Pig's values as Python's. Those that Java cannot build directly go through pigkit.jython.objects. */
public final class ToPython {
    private final PyObject read;
    private final boolean raw;
    private final boolean joda;

    public ToPython(PyObject binding) {
        read = binding.__getattr__("read");
        raw = binding.__getattr__("declared").__getattr__("raw").__nonzero__();
        joda = binding.__getattr__("declared").__getattr__("joda").__nonzero__();
    }

    PyObject convert(Object value) throws IOException {
        if (value == null) {
            return Py.None;
        } else if (value instanceof String) {
            return text((String) value);
        } else if (value instanceof Double || value instanceof Float) {
            return new PyFloat(((Number) value).doubleValue());
        } else if (value instanceof Integer) {
            return Py.newInteger(((Integer) value).intValue());
        } else if (value instanceof Long) {
            return Py.newLong(((Long) value).longValue());
        } else if (value instanceof Boolean) {
            return Py.newBoolean((Boolean) value);
        } else if (value instanceof DataByteArray) {
            byte[] bytes = ((DataByteArray) value).get();
            return raw ? new PyString(new String(bytes, ISO_8859_1)) : new PyUnicode(new String(bytes, UTF_8));
        } else if (value instanceof Tuple) {
            return row((Tuple) value);
        } else if (value instanceof DataBag) {
            PyList rows = new PyList();
            for (Tuple row : (DataBag) value) {
                rows.append(row(row));
            }
            return rows;
        } else if (value instanceof Map) {
            PyDictionary map = new PyDictionary();
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                map.__setitem__(convert(entry.getKey()), convert(entry.getValue()));
            }
            return map;
        }
        return joda && value instanceof org.joda.time.DateTime ? Py.java2py(value) : read.__call__(Py.java2py(value));
    }

    /** SUBSTRING can cut a character in two. Jython refuses the half, which Pig stores as a question mark. */
    private static PyUnicode text(String text) {
        try {
            return new PyUnicode(text);
        } catch (PyException e) {
            return new PyUnicode(new String(text.getBytes(UTF_8), UTF_8));
        }
    }

    public PyTuple row(Tuple row) throws IOException {
        return new PyTuple(fields(row, 0), false);
    }

    /** The row's fields, in an array with room for more. */
    public PyObject[] fields(Tuple row, int room) throws IOException {
        int size = row.size();
        PyObject[] fields = new PyObject[size + room];
        for (int i = 0; i < size; i++) {
            fields[i] = convert(row.get(i));
        }
        return fields;
    }
}
