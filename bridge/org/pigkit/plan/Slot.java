package org.pigkit.plan;

import java.io.IOException;
import org.apache.pig.backend.executionengine.ExecException;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.POStatus;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PhysicalOperator;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.Result;
import org.apache.pig.data.DataType;

/** Stands in an expression for a value that was worked out ahead, and gives it for the current row. */
final class Slot extends AddedOperator implements Work<Object> {
    /** The value of a step that Pig would not have reached for this row. */
    static final Object SKIPPED = new Object();
    private static final long serialVersionUID = 1;

    /** A call's slot replaces its arguments and gives Pig null for them. The function reads its result with `get`. */
    private final boolean isForCall;
    /** Pig asks for an accumulator's arguments several times for one row. */
    private final boolean repeats;
    private transient Object value;
    private transient boolean isUnread;

    Slot(PhysicalOperator replaced, byte type, boolean isForCall) {
        super(replaced);
        this.isForCall = isForCall;
        repeats = replaced.isAccumulative();
        setResultType(type);
    }

    /** Takes the value, or Work that gives it. */
    void fill(Object value) {
        this.value = value;
        isUnread = true;
    }

    @Override
    public Object get() throws ExecException {
        if (value == SKIPPED) {
            throw new IllegalStateException("Pig asked for a value that pigkit did not work out. " + Batching.ADVICE);
        }
        try {
            return value instanceof Work ? ((Work<?>) value).get() : value;
        } catch (IOException e) {
            throw HoldBack.asPigs(e);
        }
    }

    /** Like a projection, it gives one value for each row. FOREACH asks until an expression has no more. */
    @Override
    public Result getNext(byte type) throws ExecException {
        boolean wasUnread = isUnread;
        isUnread = repeats;
        return wasUnread ? new Result(POStatus.STATUS_OK, isForCall ? null : get()) : new Result(POStatus.STATUS_EOP, null);
    }

    @Override
    public Result getNextBoolean() throws ExecException {
        return getNext(DataType.BOOLEAN);
    }

    /** As the input of a nested FILTER or FOREACH, it gives the bag's next row. */
    @Override
    public Result getNextTuple() throws ExecException {
        return (Result) get();
    }
}
