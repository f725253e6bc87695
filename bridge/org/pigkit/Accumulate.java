package org.pigkit;

import java.io.IOException;
import org.apache.pig.data.Tuple;
import org.pigkit.jython.BagFunction;
import org.pigkit.jython.Batches;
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
    public void add(Tuple row) throws IOException {
        batches().add(row);
    }

    @Override
    public PyObject result() throws IOException {
        batches().flush();
        return instance.invoke("final");
    }

    @Override
    public void reset() {
        instance = null;
        if (batches != null) {
            batches.clear();
        }
    }
}
