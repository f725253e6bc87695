package org.pigkit.jython;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.util.Arrays;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;
import org.pigkit.combiner.Partials;
import org.python.core.Py;
import org.python.core.PyList;
import org.python.core.PyObject;
import org.python.core.PyString;

/** Feeds one bag after another to what `Binding.start_bag` gives, with many rows in each call of Python. */
public final class BagFeeder implements Partials.Sink {
    private static final int BATCH_ROWS = 1024;

    private final PyObject binding;
    private final ToPython toPython;
    private final boolean wholeRows;
    private PyObject accumulator;
    /** The batch being gathered: a list for each column, or one list of whole rows. */
    private PyObject[] lists;
    private int checkedWidth = -1;

    public BagFeeder(PyObject binding) {
        this.binding = binding;
        toPython = new ToPython(binding);
        wholeRows = binding.__getattr__("declared").__getattr__("rows").__nonzero__();
    }

    private PyObject accumulator() {
        if (accumulator == null) {
            accumulator = binding.invoke("start_bag");
        }
        return accumulator;
    }

    public void add(DataBag items) throws IOException {
        for (Tuple item : items) {
            Partials.unpack(item, this);
        }
    }

    @Override
    public void addRow(Tuple row) throws IOException {
        if (wholeRows) {
            list(0, 1).append(toPython.row(row));
        } else {
            addToColumns(row);
        }
        if (lists != null && lists[0].__len__() == BATCH_ROWS) {
            flush();
        }
    }

    private void addToColumns(Tuple row) throws IOException {
        if (row.size() != checkedWidth) {
            flush();
            binding.__getattr__("declared").invoke("check_width", Py.newInteger(row.size()));
            checkedWidth = row.size();
        }
        if (!row.getAll().contains(null)) {
            for (int i = 0; i < checkedWidth; i++) {
                list(i, checkedWidth).append(toPython.convert(row.get(i)));
            }
        }
    }

    private PyList list(int index, int count) {
        if (lists == null) {
            lists = new PyObject[count];
            Arrays.setAll(lists, each -> new PyList());
        }
        return (PyList) lists[index];
    }

    @Override
    public void addState(DataByteArray pickle) {
        accumulator().invoke("add_pickle", new PyString(new String(pickle.get(), ISO_8859_1)));
    }

    private void flush() {
        if (lists != null) {
            accumulator().invoke("accumulate", lists);
            lists = null;
        }
    }

    /** Ends the bag, and gives what that method of the accumulator returns. */
    PyObject finish(String method) {
        flush();
        PyObject result = accumulator().invoke(method);
        discard();
        return result;
    }

    /** Ends the bag, and gives the combiner's item for it. */
    public Tuple partial() {
        PyObject pickle = finish("pickle");
        return Partials.ofState(pickle == Py.None ? null : new DataByteArray(pickle.toString().getBytes(ISO_8859_1)));
    }

    void discard() {
        accumulator = null;
        lists = null;
    }
}
