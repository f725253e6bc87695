package org.pigkit.jython;

import java.io.IOException;
import org.apache.pig.data.Tuple;
import org.python.core.PyObject;

/** An aggregate's result, from rows or from what its earlier stages made of them. */
public class FinalStage extends BagFunction {
    private Fold fold;

    public FinalStage(String... definition) {
        super("Aggregate", definition);
    }

    public FinalStage() {
        this(new String[0]);
    }

    private Fold fold() throws IOException {
        if (fold == null) {
            fold = new Fold(binding());
        }
        return fold;
    }

    @Override
    public void add(Tuple item) throws IOException {
        fold().add(item);
    }

    @Override
    public PyObject result() throws IOException {
        return fold().result();
    }

    @Override
    public void reset() {
        if (fold != null) {
            fold.clear();
        }
    }
}
