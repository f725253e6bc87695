package org.pigkit.plan;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.POStatus;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PhysicalOperator;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.Result;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.expressionOperators.PORelationToExprProject;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.expressionOperators.POUserFunc;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.plans.PhysicalPlan;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.relationalOperators.POCross;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.relationalOperators.POForEach;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;

/**
 * A part of an expression that is worked out for a whole batch before any of its rows goes on.
 *
 * <p>It is a call, a condition that decides whether Pig would make a call, or the input of a nested FILTER or FOREACH,
 * whose rows have steps of their own. Each is worked out once for a row, and only where Pig would have: in
 * `x > 0 AND f(x)`, the first step is `x > 0`, and the second skips where that was false.
 */
final class Step {
    /** The value of a step that cannot be worked out ahead for this row. */
    static final Object STREAMED = new Object();

    /** What a condition must have given for Pig to go on to the expression behind it. */
    enum Test {
        TRUE(Boolean.TRUE::equals), FALSE(Boolean.FALSE::equals),
        NOT_TRUE(TRUE.passes.negate()), NOT_FALSE(FALSE.passes.negate()), NOT_NULL(Objects::nonNull);

        final Predicate<Object> passes;

        Test(Predicate<Object> passes) {
            this.passes = passes;
        }
    }

    static final class Guard {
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
    /** The call as it stands in the plan; null for other steps. */
    final POUserFunc call;
    /** For a nested FILTER or FOREACH: it has that operator's steps, and batches the rows of a bag that is streamed. */
    final HoldBack streamer;
    /** Whether its guard or its operands need an answer from Python. */
    final boolean needsAnswers;
    private final PhysicalPlan expression;
    /** A condition itself, a streamer, or a copy of the call that has kept the arguments; null for a call with none. */
    private final PhysicalOperator source;
    /** The expression's operators, if it has nested ones, which keep state about one bag. */
    private final List<PhysicalOperator> toReset = new ArrayList<>();
    private final boolean multipliesRows;

    Step(int index, Slot slot, Guard guard, List<Step> inside, PhysicalPlan expression, PhysicalOperator source, POUserFunc call) {
        this.index = index;
        this.slot = slot;
        this.guard = guard;
        this.inside = inside;
        this.expression = expression;
        this.source = source;
        this.call = call;
        streamer = source instanceof HoldBack ? (HoldBack) source : null;
        needsAnswers = (guard != null && guard.condition.needsAnswers)
            || inside.stream().anyMatch(step -> step.call != null || step.streamer != null || step.needsAnswers);
        if (Steps.has(expression, PORelationToExprProject.class::isInstance)) {
            expression.forEach(toReset::add);
        }
        multipliesRows = streamer != null && Steps.has(expression, operator -> operator instanceof POCross
            || (operator instanceof POForEach && operator != streamer.steps.operator && ((POForEach) operator).getToBeFlattened().contains(true)));
    }

    Batchable function() {
        return (Batchable) call.getFunc();
    }

    /** Whether a row's bags must be streamed when Pig gets to them, since their rows may not fit in memory. */
    boolean streams(boolean isLargeRow) {
        return multipliesRows || (isLargeRow && (streamer != null || (call != null && call.isAccumulative())));
    }

    void stream() throws IOException {
        if (streamer != null) {
            streamer.restart();
            slot.fill((Work<Result>) streamer::getNextTuple);
        } else {
            call.setInputs(source.getInputs());
            function().answerFrom(null);
        }
    }

    void fill(Object value) {
        slot.fill(value);
        if (call != null) {
            function().answerFrom(slot);
            if (source != null) {
                call.setInputs(Collections.<PhysicalOperator>singletonList(slot));
            }
        }
    }

    /** Starts the expression on a row, as FOREACH does. */
    void attach(Tuple row) {
        expression.attachInput(row);
        toReset.forEach(PhysicalOperator::reset);
    }

    /** A condition's value, or a call's arguments. The slots of the steps inside must hold this row's values. */
    Object evaluate(Tuple row) throws IOException {
        if (source == null) {
            return TupleFactory.getInstance().newTuple();
        }
        attach(row);
        Result result = call == null ? source.getNext(slot.getResultType()) : source.processInput();
        if (result.returnStatus != POStatus.STATUS_OK) {
            throw new IOException("An expression gave no value (" + result + "). " + Batching.ADVICE);
        }
        return result.result;
    }
}
