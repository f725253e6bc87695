package org.pigkit.jython;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;
import org.pigkit.combiner.Partials;
import org.python.core.PyList;
import org.python.core.PyObject;
import org.python.core.PyString;

/** Folds one group into an aggregate's state. */
public final class Fold implements Partials.Sink {
    private static final int MOST_STATES = 32;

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

    public void add(Tuple item) throws IOException {
        Partials.unpack(item, this);
    }

    @Override
    public void addRow(Tuple row) throws IOException {
        batches.add(row);
    }

    @Override
    public void addState(DataByteArray pickle) {
        addState(binding.invoke("load", new PyString(new String(pickle.get(), ISO_8859_1))));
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
        return Partials.ofState(
            state == null ? null : new DataByteArray(binding.invoke("dump", state).toString().getBytes(ISO_8859_1)));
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
