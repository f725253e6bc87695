package org.pigkit.jython;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.pig.Accumulator;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;
import org.pigkit.combiner.Partials;
import org.python.core.PyException;

/** Gives a bag's result, whether Pig hands the bag over at once or streams it from the shuffle. */
public abstract class BagFunction extends PythonFunction<Object> implements Accumulator<Object> {
    private BagFeeder feeder;
    private boolean bagIsNull;

    protected BagFunction(Class<?> kind, String[] definition) {
        super(kind, definition);
    }

    private BagFeeder feeder() throws IOException {
        if (feeder == null) {
            feeder = new BagFeeder(binding());
        }
        return feeder;
    }

    @Override
    public final void accumulate(Tuple input) throws IOException {
        DataBag bag = Partials.bagIn(input);
        bagIsNull = bag == null;
        try {
            if (bag != null) {
                feeder().add(bag);
            }
        } catch (PyException e) {
            throw failure(e);
        }
    }

    private Object value() throws IOException {
        try {
            return bagIsNull ? null : toPig(feeder().finish("final"));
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

    /** Behind `?:`, Pig streams a bag and may never ask for its value. */
    @Override
    public final void cleanup() {
        bagIsNull = false;
        if (feeder != null) {
            feeder.discard();
        }
    }

    @Override
    public final Object exec(Tuple input) throws IOException {
        accumulate(input);
        return value();
    }
}
