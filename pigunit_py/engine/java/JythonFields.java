package org.pigkit.engine;

import java.lang.reflect.Field;
import org.python.core.PyObject;

/** Jython cannot pass its own object for a Java class to Field.get: it passes the class. */
public final class JythonFields {
    private JythonFields() {}

    public static Object get(Field field, PyObject owner) throws IllegalAccessException {
        return field.get(owner);
    }
}
