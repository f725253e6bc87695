package org.pigkit.combiner;

import java.io.IOException;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;

/** An aggregate's map-side stage. Pig calls it for each row, so it passes the row on without calling Python. */
public class InitialStage extends EvalFunc<Tuple> {
    private static final TupleFactory TUPLES = TupleFactory.getInstance();

    public InitialStage(String... definition) {}

    public InitialStage() {}

    @Override
    public Tuple exec(Tuple input) throws IOException {
        DataBag bag = Partials.bagIn(input);
        // A copy, since a loader may fill the same tuple again.
        Tuple item = bag.size() == 1 ? TUPLES.newTuple(bag.iterator().next().getAll()) : Partials.pack(bag, Integer.MAX_VALUE);
        return Partials.withOptions(Partials.optionsIn(input), item);
    }
}
