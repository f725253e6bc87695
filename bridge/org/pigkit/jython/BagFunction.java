package org.pigkit.jython;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.pig.Accumulator;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;
import org.pigkit.combiner.Partials;
import org.python.core.PyException;
import org.python.core.PyObject;

/** A function of one bag, which it reads in batches whether Pig hands it over whole or in parts. */
public abstract class BagFunction extends PythonFunction<Object> implements Accumulator<Object> {
    private boolean bagIsNull;

    public BagFunction(String kind, String[] definition) {
        super(kind, definition);
    }

    public abstract void add(Tuple row) throws IOException;

    public abstract PyObject result() throws IOException;

    public abstract void reset();

    @Override
    public final void accumulate(Tuple input) throws IOException {
        DataBag bag = Partials.bagIn(input);
        bagIsNull = bag == null;
        try {
            if (bag != null) {
                for (Tuple row : bag) {
                    add(row);
                }
            }
        } catch (PyException e) {
            throw failure(e);
        }
    }

    private Object value() throws IOException {
        try {
            return bagIsNull ? null : toPig(result());
        } catch (PyException e) {
            throw failure(e);
        }
    }

    @Override
    public final Object getValue() {
        try {
            return value();
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    @Override
    public final void cleanup() {
        bagIsNull = false;
        reset();
    }

    @Override
    public final Object exec(Tuple input) throws IOException {
        try {
            accumulate(input);
            return value();
        } finally {
            cleanup();
        }
    }
}
