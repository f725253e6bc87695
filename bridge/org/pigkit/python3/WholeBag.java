package org.pigkit.python3;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.pig.Accumulator;
import org.apache.pig.data.Tuple;
import org.pigkit.plan.Deferred;

/** Gives a bag's result, whether Pig hands the bag over at once or streams it from the shuffle. */
abstract class WholeBag extends BagFunction<Object> implements Accumulator<Object> {
    private Parts streamed;

    WholeBag(Class<?> kind, String[] definition) {
        super(kind, "whole", definition);
    }

    @Override
    public final Object exec(Tuple input) throws IOException {
        return answer(input);
    }

    private Parts streamed() throws IOException {
        if (streamed == null) {
            streamed = newCalls(Deferred.isDeferring());
        }
        return streamed;
    }

    @Override
    public final void accumulate(Tuple input) throws IOException {
        if (batchedResult == null) {
            streamed().addSome(input);
        }
    }

    @Override
    public final Object getValue() {
        try {
            return batchedResult != null ? batchedResult.get() : only(streamed(), streamed().end());
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    /** Behind `?:`, Pig streams a bag and may never ask for its value. The worker drops that bag when the next one starts. */
    @Override
    public final void cleanup() {
        streamed = null;
    }
}
