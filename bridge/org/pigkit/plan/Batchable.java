package org.pigkit.plan;

import java.io.IOException;
import java.util.function.Supplier;
import org.apache.pig.data.Tuple;

/** An EvalFunc whose calls are quicker when many are made at once. */
public interface Batchable {
    /** Calls of one function, answered in the background. */
    interface Calls {
        /** Gives the number by which to ask for this call's result. */
        int add(Tuple arguments) throws IOException;

        /** Says that no more calls follow. */
        void send() throws IOException;

        /** Waits for a result. They are asked for in order. */
        Object result(int number) throws IOException;

        void close() throws IOException;
    }

    Calls newCalls() throws IOException;

    /** From now on, `exec` makes no call, and returns what this gives. */
    void answerFrom(Supplier<Object> result);
}
