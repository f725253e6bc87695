package org.pigkit.jython;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pig.data.BagFactory;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.DataType;
import org.apache.pig.data.NonSpillableDataBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.scripting.jython.JythonUtils;
import org.joda.time.DateTime;
import org.python.core.Py;
import org.python.core.PyBoolean;
import org.python.core.PyDictionary;
import org.python.core.PyFloat;
import org.python.core.PyGenerator;
import org.python.core.PyInteger;
import org.python.core.PyList;
import org.python.core.PyLong;
import org.python.core.PyObject;
import org.python.core.PyObjectDerived;
import org.python.core.PySet;
import org.python.core.PyString;
import org.python.core.PyTuple;
import org.python.core.PyUnicode;

/**
 * Python's values as Pig's, for one place in a result. Only values that already fit are converted here.
 * The rules for all others, and the errors, are those of pigkit.values.coercion.Converter.
 */
final class ToPig {
    private static final TupleFactory TUPLES = TupleFactory.getInstance();
    /** Pig tracks every bag that can spill, which costs more than a small bag is worth. */
    private static final int SMALL_BAG = 100;

    private final byte type;
    private final PyObject result;
    private final PyObject convertInPython;
    private final ToPig[] parts;

    ToPig(PyObject result) {
        this.result = result;
        type = DataType.findTypeByName(result.__getattr__("type").toString());
        convertInPython = result.__getattr__("convert");
        PyObject inside = result.__getattr__("parts");
        parts = new ToPig[inside.__len__()];
        Arrays.setAll(parts, i -> new ToPig(inside.__getitem__(i)));
    }

    Object convert(PyObject value) throws IOException {
        if (value == Py.None) {
            return null;
        }
        Object fitting = fitting(value);
        return fitting != null ? fitting : JythonUtils.pythonToPig(convertInPython.__call__(value));
    }

    private Object fitting(PyObject value) throws IOException {
        Class<?> given = value.getClass();
        switch (type) {
            case DataType.CHARARRAY:
                return given == PyUnicode.class ? ((PyUnicode) value).getString() : null;
            case DataType.BYTEARRAY:
                return given == PyString.class ? new DataByteArray(value.toString().getBytes(ISO_8859_1)) : null;
            case DataType.BOOLEAN:
                return given == PyBoolean.class ? (Object) value.__nonzero__() : null;
            case DataType.INTEGER:
                return given == PyInteger.class ? (Object) value.asInt() : null;
            case DataType.LONG:
                boolean fits = given == PyLong.class && ((PyLong) value).getValue().bitLength() < Long.SIZE;
                return fits || given == PyInteger.class ? (Object) value.asLong() : null;
            case DataType.DOUBLE:
                return given == PyFloat.class || given == PyInteger.class ? (Object) value.asDouble() : null;
            case DataType.FLOAT:
                boolean small = given == PyFloat.class && Math.abs(value.asDouble()) <= Float.MAX_VALUE;
                return small ? (Object) (float) value.asDouble() : null;
            case DataType.DATETIME:
                Object java = given == PyObjectDerived.class ? value.__tojava__(Object.class) : null;
                return java instanceof DateTime ? java : null;
            case DataType.TUPLE:
                return given == PyTuple.class ? tuple(((PyTuple) value).getArray()) : null;
            case DataType.BAG:
                return given == PyList.class || given == PySet.class || value instanceof PyGenerator ? bag(value) : null;
            case DataType.MAP:
                return given == PyDictionary.class ? map((PyDictionary) value) : null;
            default:
                return null;
        }
    }

    private Tuple tuple(PyObject... fields) throws IOException {
        if (fields.length != parts.length) {
            return null;
        }
        List<Object> converted = new ArrayList<>(fields.length);
        for (int i = 0; i < fields.length; i++) {
            converted.add(parts[i].convert(fields[i]));
        }
        return TUPLES.newTupleNoCopy(converted);
    }

    private Map<String, Object> map(PyDictionary entries) throws IOException {
        // Pig's own conversion makes a HashMap too, so maps print in the same order either way.
        Map<String, Object> map = new HashMap<>();
        PyList keys = entries.keys();
        for (int i = 0; i < keys.size(); i++) {
            if (keys.pyget(i).getClass() != PyUnicode.class) {
                return null;
            }
        }
        for (int i = 0; i < keys.size(); i++) {
            map.put(((PyUnicode) keys.pyget(i)).getString(), parts[0].convert(entries.__getitem__(keys.pyget(i))));
        }
        return map;
    }

    private DataBag bag(PyObject rows) throws IOException {
        DataBag bag = new NonSpillableDataBag();
        PyObject iterator = rows.__iter__();
        for (PyObject row = iterator.__iternext__(); row != null; row = iterator.__iternext__()) {
            if (bag.size() == SMALL_BAG) {
                DataBag spillable = BagFactory.getInstance().newDefaultBag();
                spillable.addAll(bag);
                bag = spillable;
            }
            bag.add(parts[0].row(row));
        }
        return bag;
    }

    private Tuple row(PyObject value) throws IOException {
        Tuple row = value instanceof PyTuple ? tuple(((PyTuple) value).getArray())
            : value instanceof PyList ? null : tuple(value);
        return row != null ? row : (Tuple) JythonUtils.pythonToPig(result.invoke("convert_row", value));
    }
}
