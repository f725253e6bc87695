package org.pigkit.plan;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.relationalOperators.AccumulativeTupleBuffer;
import org.apache.pig.data.Tuple;

/** A group that Pig streams to accumulators, with its first part read ahead. Most groups have no other. */
final class ReadGroup implements AccumulativeTupleBuffer {
    /** The first part's rows, for each input of the GROUP. */
    final List<List<Tuple>> first = new ArrayList<>();
    /** Null if the first part is the whole group. */
    final AccumulativeTupleBuffer rest;
    private int parts;

    ReadGroup(AccumulativeTupleBuffer shuffle, int inputs) throws IOException {
        shuffle.nextBatch();
        for (int input = 0; input < inputs; input++) {
            first.add(new ArrayList<>());
            shuffle.getTuples(input).forEachRemaining(first.get(input)::add);
        }
        rest = shuffle.hasNextBatch() ? shuffle : null;
    }

    @Override
    public boolean hasNextBatch() {
        return parts == 0 || (rest != null && rest.hasNextBatch());
    }

    @Override
    public void nextBatch() throws IOException {
        if (parts++ > 0) {
            rest.nextBatch();
        }
    }

    @Override
    public Iterator<Tuple> getTuples(int input) {
        return parts > 1 ? rest.getTuples(input) : first.get(input).iterator();
    }

    @Override
    public void clear() {
        if (rest != null) {
            rest.clear();
        }
    }
}
