package org.pigkit.engine;

import java.lang.reflect.Field;
import java.util.List;
import java.util.Set;
import org.python.core.PyJavaPackage;
import org.python.core.PyJavaType;
import org.python.core.PyMethodDescr;
import org.python.core.PyObject;
import org.python.core.PyReflectedFunction;

/** Looks through the Java classes that Jython has imported. Written in Jython, this cost a test 6 ms. */
public final class ImportedClasses {
    private ImportedClasses() {}

    /**
     * Makes Jython forget the classes of these loaders, and returns whether Python code has patched any other.
     *
     * @param patchedNames the field in which Jython lists the attributes that were assigned on a class
     */
    public static boolean release(PyJavaPackage parent, List<ClassLoader> loaders, Field patchedNames)
            throws IllegalAccessException {
        boolean isPatched = false;
        for (PyObject name : parent.__dict__.keys().asIterable()) {
            PyObject member = parent.__dict__.__finditem__(name);
            if (member instanceof PyJavaPackage) {
                isPatched |= release((PyJavaPackage) member, loaders, patchedNames);
            } else if (member instanceof PyJavaType) {
                ClassLoader loader = ((Class<?>) member.__tojava__(Class.class)).getClassLoader();
                if (loaders.stream().anyMatch(each -> each == loader)) {
                    parent.__dict__.__delitem__(name);
                } else {
                    isPatched |= isPatched(member, (Set<?>) patchedNames.get(member));
                }
            }
        }
        return isPatched;
    }

    /** Jython assigns methods of its own too, such as `sort` on a List. */
    private static boolean isPatched(PyObject type, Set<?> names) {
        return names != null && names.stream()
                .map(name -> type.fastGetDict().__finditem__(name.toString().intern()))
                .anyMatch(member -> member != null
                        && !(member instanceof PyMethodDescr || member instanceof PyReflectedFunction));
    }
}
