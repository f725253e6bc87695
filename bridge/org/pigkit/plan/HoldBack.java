package org.pigkit.plan;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.apache.pig.PigException;
import org.apache.pig.backend.executionengine.ExecException;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.UDFFinishVisitor;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.plans.EndOfAllInputSetter.EndOfAllInputChecker;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.POStatus;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PhysicalOperator;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.Result;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.plans.PhyPlanVisitor;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.plan.OperatorKey;
import org.apache.pig.impl.plan.VisitorException;

/**
 * Stands before an operator that calls Python. It holds rows back until it has a batch, makes their calls, and lets
 * each row go on with its results in the slots. While Python works on one batch, Pig gathers the next.
 */
final class HoldBack extends PhysicalOperator {
    private static final long serialVersionUID = 1;
    private static final int ERROR_IN_FUNCTION = 2078;

    private final List<Step> steps;
    /** The steps whose slots the operator itself reads. */
    private final List<Step> outermost;
    private final int batchRows;
    private transient HeldRows filling;
    private transient HeldRows sent;
    private transient Queue<HeldRows> answered;
    private transient boolean inputHasEnded;
    private transient ExecException failure;

    HoldBack(OperatorKey key, List<Step> steps, int batchRows) {
        super(key);
        this.steps = steps;
        this.batchRows = batchRows;
        outermost = new ArrayList<>(steps);
        for (Step step : steps) {
            outermost.removeAll(step.inside);
        }
    }

    @Override
    public Result getNextTuple() throws ExecException {
        // Hadoop runs the plan once more to end a task that has failed, and reports whatever that throws.
        if (failure == null) {
            try {
                return next();
            } catch (ExecException e) {
                failure = e;
            } catch (IOException | RuntimeException e) {
                failure = new ExecException(e.getMessage(), ERROR_IN_FUNCTION, PigException.INPUT, e);
            }
        }
        throw failure;
    }

    private Result next() throws IOException {
        if (filling == null) {
            start();
        }
        while (true) {
            for (; !answered.isEmpty(); answered.remove()) {
                Tuple row = answered.peek().release(outermost);
                if (row != null) {
                    return new Result(POStatus.STATUS_OK, row);
                }
            }
            Result input = inputHasEnded ? RESULT_EOP : processInput();
            if (input.returnStatus == POStatus.STATUS_OK) {
                filling.add((Tuple) input.result);
            } else if (input.returnStatus == POStatus.STATUS_EOP && parentPlan.endOfAllInput && !inputHasEnded) {
                inputHasEnded = true;
            } else {
                return input;
            }
            if (inputHasEnded || !filling.canWait()) {
                advance();
                advance();
            } else if (filling.isFull(batchRows)) {
                advance();
            }
        }
    }

    private void start() {
        for (Step step : steps) {
            if (step.call != null) {
                step.function().answerFrom(step.slot);
            }
        }
        filling = new HeldRows(steps);
        sent = new HeldRows(steps);
        answered = new ArrayDeque<>();
    }

    /** Moves each batch one stage on: from `sent` to `answered`, and from `filling` to `sent`. */
    private void advance() throws IOException {
        sent.runSteps(true);
        filling.runSteps(false);
        answered.add(sent);
        sent = filling;
        filling = new HeldRows(steps);
    }

    @Override
    public void visit(PhyPlanVisitor visitor) throws VisitorException {
        if (visitor instanceof EndOfAllInputChecker) {
            visitor.visitStream(null);  // as for STREAM, Pig then runs the plan once more when the input has ended
        } else if (visitor instanceof UDFFinishVisitor && filling != null && failure == null) {
            int held = filling.unreleased() + sent.unreleased() + answered.stream().mapToInt(HeldRows::unreleased).sum();
            if (held > 0) {
                throw new VisitorException("The task ended with " + held + " rows still held back. " + Batching.ADVICE);
            }
        }
    }

    @Override
    public boolean supportsMultipleInputs() {
        return false;
    }

    @Override
    public boolean supportsMultipleOutputs() {
        return false;
    }

    @Override
    public String name() {
        return getAliasString() + "Batch of Python calls - " + mKey;
    }

    @Override
    public Tuple illustratorMarkup(Object in, Object out, int index) {
        return (Tuple) out;
    }
}
