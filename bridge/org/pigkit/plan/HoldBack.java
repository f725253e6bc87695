package org.pigkit.plan;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import org.apache.pig.PigException;
import org.apache.pig.backend.executionengine.ExecException;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.UDFFinishVisitor;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.plans.EndOfAllInputSetter.EndOfAllInputChecker;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.POStatus;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.Result;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.plans.PhyPlanVisitor;
import org.apache.pig.impl.plan.VisitorException;

/**
 * Stands before an operator that calls Python. It holds rows back until it has a batch, makes their calls, and lets
 * each row go on with its results in the slots. While Python works on one batch, Pig gathers the next.
 *
 * <p>Its parent plan says when the input has ended. If it has none, the input ends at its first pause.
 */
final class HoldBack extends AddedOperator {
    private static final long serialVersionUID = 1;
    private static final int ERROR_IN_FUNCTION = 2078;
    /** Before a LIMIT, a batch is this many times smaller than all before it, so few calls of a slow function are wasted. */
    private static final int CAUTION = 4;

    final Steps steps;
    private transient HeldRows filling;
    private transient HeldRows sent;
    private transient Queue<HeldRows> answered;
    private transient long rowsBefore, rowsRead;
    private transient boolean isReleasing;
    private transient ExecException failure;

    HoldBack(Steps steps) {
        super(steps.operator);
        this.steps = steps;
    }

    static ExecException asPigs(Exception e) {
        return e instanceof ExecException ? (ExecException) e : new ExecException(e.getMessage(), ERROR_IN_FUNCTION, PigException.INPUT, e);
    }

    @Override
    public Result getNextTuple() throws ExecException {
        // Hadoop runs the plan once more to end a task that has failed, and reports whatever that throws.
        if (failure == null) {
            try {
                Result row = next();
                isReleasing = row.returnStatus != POStatus.STATUS_EOP;
                return row;
            } catch (IOException | RuntimeException e) {
                failure = asPigs(e);
            }
        }
        throw failure;
    }

    boolean isReleasing() {
        return isReleasing;
    }

    private Result next() throws IOException {
        if (filling == null) {
            restart();
        }
        while (true) {
            for (; !answered.isEmpty(); answered.remove().close()) {
                Result row = answered.peek().release();
                if (row != null) {
                    return row;
                }
            }
            Result input = filling.read(this::processInput);
            if (input.returnStatus == POStatus.STATUS_EOP && parentPlan != null && !parentPlan.endOfAllInput) {
                return input;
            }
            rowsRead++;
            if (!filling.add(input) || !filling.canWait()) {
                advance();
                advance();
            } else if (filling.isFull(steps.mayStopEarly ? Math.min(rowsBefore / CAUTION, steps.batchRows) : steps.batchRows)) {
                advance();
            }
        }
    }

    /** Drops all rows, and is ready for new input. */
    void restart() throws IOException {
        steps.cut();
        if (filling != null) {
            sent.close();
            while (!answered.isEmpty()) {
                answered.remove().close();
            }
        }
        filling = new HeldRows(steps);
        sent = new HeldRows(steps);
        answered = new ArrayDeque<>();
        rowsBefore = rowsRead = 0;
        failure = null;
    }

    /** Moves each batch one stage on: from `sent` to `answered`, and from `filling` to `sent`. */
    private void advance() throws IOException {
        sent.runSteps(true);
        filling.runSteps(false);
        answered.add(sent);
        sent = filling;
        filling = new HeldRows(steps);
        rowsBefore = rowsRead;
    }

    @Override
    public void visit(PhyPlanVisitor visitor) throws VisitorException {
        if (visitor instanceof EndOfAllInputChecker) {
            visitor.visitStream(null);  // as for STREAM, Pig then runs the plan once more when the input has ended
        } else if (visitor instanceof UDFFinishVisitor && filling != null && failure == null) {
            long held = filling.unreleased() + sent.unreleased() + answered.stream().mapToLong(HeldRows::unreleased).sum();
            if (held > 0 && !steps.mayStopEarly) {
                throw new VisitorException("The task ended with " + held + " rows still held back. " + Batching.ADVICE);
            }
            try {
                restart();
            } catch (IOException e) {
                throw new VisitorException(e);
            }
        }
    }
}
