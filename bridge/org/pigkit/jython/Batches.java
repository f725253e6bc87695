package org.pigkit.jython;

import java.io.IOException;
import java.util.function.Consumer;
import org.apache.pig.data.Tuple;
import org.python.core.Py;
import org.python.core.PyList;
import org.python.core.PyObject;

/** Gathers rows into the lists that `initial` and `accumulate` take, so Python is called once for many rows. */
public final class Batches {
    private static final int SIZE = 1024;

    private final PyObject declared;
    private final ToPython toPython;
    private final boolean wholeRows;
    private final Consumer<PyObject[]> consumer;
    private PyObject[] lists;
    private int size;
    private int width = -1;

    public Batches(PyObject binding, Consumer<PyObject[]> consumer) {
        this.consumer = consumer;
        declared = binding.__getattr__("declared");
        toPython = new ToPython(binding);
        wholeRows = declared.__getattr__("rows").__nonzero__();
    }

    public void add(Tuple row) throws IOException {
        if (wholeRows) {
            list(0, 1).append(toPython.row(row));
        } else {
            if (row.size() != width) {
                flush();
                declared.invoke("check_width", Py.newInteger(row.size()));
                width = row.size();
            }
            for (int i = 0; i < width; i++) {
                if (row.get(i) == null) {
                    return;
                }
            }
            for (int i = 0; i < width; i++) {
                list(i, width).append(toPython.convert(row.get(i)));
            }
        }
        if (++size == SIZE) {
            flush();
        }
    }

    private PyList list(int index, int count) {
        if (lists == null) {
            lists = new PyObject[count];
            for (int i = 0; i < count; i++) {
                lists[i] = new PyList();
            }
        }
        return (PyList) lists[index];
    }

    public void flush() {
        PyObject[] batch = lists;
        clear();
        if (batch != null) {
            consumer.accept(batch);
        }
    }

    public void clear() {
        lists = null;
        size = 0;
    }
}
