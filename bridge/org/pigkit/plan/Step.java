package org.pigkit.plan;

import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.POStatus;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PhysicalOperator;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.Result;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.expressionOperators.POUserFunc;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.plans.PhysicalPlan;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;

/**
 * A part of an expression that is worked out for a whole batch before any of its rows goes on.
 *
 * <p>It is a call, or a condition that decides whether Pig would make a call. Each is worked out once for a row, and
 * only where Pig would have: in `x > 0 AND f(x)`, the first step is `x > 0`, and the second skips where that was false.
 */
final class Step implements Serializable {
    private static final long serialVersionUID = 1;

    /** What a condition must have given for Pig to go on to the expression behind it. */
    enum Test {
        TRUE(Boolean.TRUE::equals), FALSE(Boolean.FALSE::equals),
        NOT_TRUE(TRUE.passes.negate()), NOT_FALSE(FALSE.passes.negate()), NOT_NULL(Objects::nonNull);

        final Predicate<Object> passes;

        Test(Predicate<Object> passes) {
            this.passes = passes;
        }
    }

    static final class Guard implements Serializable {
        private static final long serialVersionUID = 1;

        final Step condition;
        final Test test;

        Guard(Step condition, Test test) {
            this.condition = condition;
            this.test = test;
        }

        boolean allows(Object conditionsValue) {
            return conditionsValue != Slot.SKIPPED && test.passes.test(conditionsValue);
        }
    }

    final int index;
    final Slot slot;
    /** Null if Pig always gets here. */
    final Guard guard;
    /** The steps whose slots are read in working this one out. */
    final List<Step> inside;
    /** The call as it stands in the plan; null for a condition. */
    final POUserFunc call;
    /** Whether its guard or its operands need an answer from Python. */
    final boolean needsAnswers;
    private final PhysicalPlan expression;
    /** A condition itself, or a copy of the call that has kept the arguments; null for a call with none. */
    private final PhysicalOperator source;

    Step(int index, Slot slot, Guard guard, List<Step> inside, PhysicalPlan expression, PhysicalOperator source, POUserFunc call) {
        this.index = index;
        this.slot = slot;
        this.guard = guard;
        this.inside = inside;
        this.expression = expression;
        this.source = source;
        this.call = call;
        needsAnswers = (guard != null && guard.condition.needsAnswers)
            || inside.stream().anyMatch(step -> step.call != null || step.needsAnswers);
    }

    Batchable function() {
        return (Batchable) call.getFunc();
    }

    /** A condition's value, or a call's arguments. The slots of the steps inside must hold this row's values. */
    Object evaluate(Tuple row) throws IOException {
        if (source == null) {
            return TupleFactory.getInstance().newTuple();
        }
        expression.attachInput(row);
        Result result = call == null ? source.getNext(slot.getResultType()) : source.processInput();
        if (result.returnStatus != POStatus.STATUS_OK) {
            throw new IOException("An expression gave no value (" + result + "). " + Batching.ADVICE);
        }
        return result.result;
    }
}
