package org.pigkit;

import java.io.IOException;
import org.apache.pig.data.Tuple;
import org.python.core.PyObject;

/** A Python class with {@code @accumulator}: {@code DEFINE f org.pigkit.Accumulate('file.py', 'name');} */
public class Accumulate extends BagFunction {
    private Batches batches;
    private PyObject instance;

    public Accumulate(String... definition) {
        super("Accumulate", definition);
    }

    public Accumulate() {
        this(new String[0]);
    }

    private Batches batches() throws IOException {
        if (instance == null) {
            instance = binding().invoke("new");
            if (batches == null) {
                batches = new Batches(binding(), batch -> instance.invoke("accumulate", batch));
            }
        }
        return batches;
    }

    @Override
    void add(Tuple row) throws IOException {
        batches().add(row);
    }

    @Override
    PyObject result() throws IOException {
        batches().flush();
        return instance.invoke("final");
    }

    @Override
    void reset() {
        instance = null;
        if (batches != null) {
            batches.clear();
        }
    }
}
