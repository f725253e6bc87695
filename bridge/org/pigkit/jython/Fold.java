package org.pigkit.jython;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.python.core.PyList;
import org.python.core.PyObject;
import org.python.core.PyString;

/**
 * Folds one group into an aggregate's state.
 *
 * <p>Between stages travel three kinds of tuple: a row as it came, {@code (ROWS, row, ...)} and
 * {@code (STATE, pickle)}. The marks are Bytes, which Pig can store but no script can make.
 */
public final class Fold {
    private static final Byte ROWS = 0, STATE = 1;
    private static final int MOST_STATES = 32;
    private static final TupleFactory TUPLES = TupleFactory.getInstance();

    private final PyObject binding;
    private final PyObject stages;
    private final Batches batches;
    private final List<PyObject> states = new ArrayList<>();

    public Fold(PyObject binding) {
        this.binding = binding;
        stages = binding.__getattr__("instance");
        PyObject initial = stages.__getattr__("initial");
        batches = new Batches(binding, batch -> addState(initial.__call__(batch)));
    }

    /** Rows and packs of rows as one pack; null if there is a state among them, or more than `most` rows. */
    public static Tuple pack(Iterable<Tuple> items, int most) throws IOException {
        List<Object> pack = new ArrayList<>();
        pack.add(ROWS);
        for (Tuple item : items) {
            if (ROWS.equals(mark(item))) {
                pack.addAll(item.getAll().subList(1, item.size()));
            } else {
                pack.add(item);
            }
            if (STATE.equals(mark(item)) || pack.size() - 1 > most) {
                return null;
            }
        }
        return TUPLES.newTupleNoCopy(pack);
    }

    private static Byte mark(Tuple item) throws IOException {
        Object first = item.size() == 0 ? null : item.get(0);
        return first instanceof Byte ? (Byte) first : null;
    }

    public void add(Tuple item) throws IOException {
        Byte mark = mark(item);
        if (mark == null) {
            batches.add(item);
        } else if (mark.equals(STATE)) {
            addState(binding.invoke("load", new PyString(new String(((DataByteArray) item.get(1)).get(), ISO_8859_1))));
        } else {
            for (int i = 1; i < item.size(); i++) {
                batches.add((Tuple) item.get(i));
            }
        }
    }

    private void addState(PyObject state) {
        states.add(state);
        if (states.size() == MOST_STATES) {
            merge();
        }
    }

    private void merge() {
        PyObject merged = stages.invoke("intermediate", new PyList(states.toArray(new PyObject[0])));
        states.clear();
        states.add(merged);
    }

    /** The state of all that was added; null if no row counted. */
    private PyObject state() {
        batches.flush();
        if (states.size() > 1) {
            merge();
        }
        return states.isEmpty() ? null : states.get(0);
    }

    public Tuple partial() {
        PyObject state = state();
        Tuple partial = TUPLES.newTuple(state == null ? ROWS : STATE);
        if (state != null) {
            partial.append(new DataByteArray(binding.invoke("dump", state).toString().getBytes(ISO_8859_1)));
        }
        return partial;
    }

    PyObject result() {
        PyObject state = state();
        return state == null ? binding.__getattr__("declared").__getattr__("empty") : stages.invoke("final", state);
    }

    public void clear() {
        batches.clear();
        states.clear();
    }
}
