package org.pigkit.plan;

import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import org.apache.pig.backend.executionengine.ExecException;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.POStatus;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.Result;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.expressionOperators.ExpressionOperator;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.plans.PhyPlanVisitor;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.plan.OperatorKey;

/** Stands in an expression for a value that was worked out ahead, and gives it for the current row. */
final class Slot extends ExpressionOperator implements Supplier<Object> {
    /** The value of a step that Pig would not have reached for this row. */
    static final Object SKIPPED = new Object();
    private static final long serialVersionUID = 1;

    /** A call's slot replaces its arguments and gives Pig null for them. The function reads its result with `get`. */
    private final boolean isForCall;
    private transient Object value;
    private transient boolean isUnread;

    Slot(OperatorKey key, byte type, boolean isForCall) {
        super(key);
        this.isForCall = isForCall;
        setResultType(type);
    }

    void fill(Object value) {
        this.value = value;
        isUnread = true;
    }

    @Override
    public Object get() {
        if (value == SKIPPED) {
            throw new IllegalStateException("Pig asked for a value that pigkit did not work out. " + Batching.ADVICE);
        }
        return value;
    }

    /** Like a projection, it gives one value for each row. FOREACH asks until an expression has no more. */
    @Override
    public Result getNext(byte type) {
        boolean wasUnread = isUnread;
        isUnread = false;
        return wasUnread ? new Result(POStatus.STATUS_OK, isForCall ? null : get()) : new Result(POStatus.STATUS_EOP, null);
    }

    @Override
    public Result getNextBoolean() throws ExecException {
        return getNext(DataType.BOOLEAN);
    }

    @Override
    public void visit(PhyPlanVisitor visitor) {}

    @Override
    protected List<ExpressionOperator> getChildExpressions() {
        return Collections.emptyList();
    }

    @Override
    public boolean supportsMultipleInputs() {
        return false;
    }

    @Override
    public String name() {
        return "pigkit's batched value - " + mKey;
    }

    @Override
    public Tuple illustratorMarkup(Object in, Object out, int index) {
        return (Tuple) out;
    }
}
