package org.pigkit.plan;

import java.io.IOException;
import org.apache.pig.data.Tuple;

/** An EvalFunc whose calls are quicker when many are made at once. */
public interface Batchable {
    /** Calls of one function, answered in the background. */
    interface Calls {
        /** Gives the number by which to ask for this call's result. */
        int add(Tuple arguments) throws IOException;

        /** Starts the calls that have been added. */
        void send() throws IOException;

        /** Waits for a result. They are asked for in order. */
        Object result(int number) throws IOException;

        void close() throws IOException;
    }

    /** A tentative call fails and counts only when its result is asked for. */
    Calls newCalls(boolean areTentative) throws IOException;

    /** From now on, the function makes no call, and returns what this gives. Null undoes that. */
    void answerFrom(Work<Object> result);
}
