package org.pigkit.plan;

import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PhysicalOperator;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.expressionOperators.Add;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.expressionOperators.BinaryComparisonOperator;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.expressionOperators.BinaryExpressionOperator;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.expressionOperators.Divide;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.expressionOperators.ExpressionOperator;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.expressionOperators.Mod;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.expressionOperators.Multiply;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.expressionOperators.POAnd;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.expressionOperators.POBinCond;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.expressionOperators.POCast;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.expressionOperators.POMapLookUp;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.expressionOperators.POOr;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.expressionOperators.POProject;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.expressionOperators.POUserFunc;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.expressionOperators.Subtract;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.expressionOperators.UnaryExpressionOperator;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.plans.PhysicalPlan;
import org.apache.pig.data.DataType;
import org.pigkit.plan.Step.Guard;
import org.pigkit.plan.Step.Test;

/**
 * Cuts one operator's expressions into steps, and puts a slot in the place of each.
 *
 * <p>Only the operators' own references to their operands change. The plan's graph stays whole, so Pig's visitors
 * still find every function in it.
 */
final class Steps implements Serializable {
    private static final long serialVersionUID = 1;

    final PhysicalOperator operator;
    final int batchRows;
    /** Whether a later operator, such as LIMIT, may stop reading. */
    final boolean mayStopEarly;
    /** Whether Pig may never reach some of what is worked out, which must then neither fail nor count. */
    final boolean isTentative;
    /** Each step comes after all that it needs. */
    transient List<Step> all;
    /** The steps whose slots the operator itself reads. */
    transient List<Step> outermost;
    private transient PhysicalPlan expression;

    Steps(PhysicalOperator operator, int batchRows, boolean mayStopEarly, boolean isInsideTentative) {
        this.operator = operator;
        this.batchRows = batchRows;
        this.mayStopEarly = mayStopEarly;
        isTentative = mayStopEarly || isInsideTentative
            || Batching.expressionsOf(operator).stream().anyMatch(each -> hasCall(each) && has(each, Steps::choosesAmongAccumulators));
    }

    private static boolean choosesAmongAccumulators(PhysicalOperator operator) {
        return operator.isAccumulative() && (operator instanceof POBinCond || testBeforeRightSide(operator) != null);
    }

    Deferred newEffects() {
        return isTentative ? new Deferred() : Deferred.NOTHING;
    }

    /** The operator must be between two rows. */
    void cut() throws IOException {
        if (all != null) {
            return;
        }
        all = new ArrayList<>();
        outermost = new ArrayList<>();
        for (PhysicalPlan each : Batching.expressionsOf(operator)) {
            expression = each;
            if (!operator.isAccumulative()) {
                outermost.addAll(cut(each.getLeaves().get(0), null));
                continue;
            }
            // Pig feeds every accumulator, whatever the conditions, and those cannot be worked out ahead.
            for (PhysicalOperator part : each) {
                if (isCall(part)) {
                    outermost.add(call((POUserFunc) part, Collections.<Step>emptyList(), null));
                }
            }
        }
    }

    /** Gives the outermost steps at or below this operator. */
    private List<Step> cut(PhysicalOperator operator, Guard guard) throws IOException {
        if (operator instanceof POBinCond) {
            return cutChoice((POBinCond) operator, guard);
        }
        Test test = testBeforeRightSide(operator);
        if (test != null && hasCall(((BinaryExpressionOperator) operator).getRhs())) {
            return cutShortCircuit((BinaryExpressionOperator) operator, test, guard);
        }
        List<Step> steps = new ArrayList<>();
        if (test != null || readsAllOperands(operator)) {
            for (PhysicalOperator operand : operands(operator)) {
                steps.addAll(cut(operand, guard));
            }
        }
        if (evaluatesCall(operator)) {
            return Collections.singletonList(nested(operator, steps, guard));
        }
        return isCall(operator) ? Collections.singletonList(call((POUserFunc) operator, steps, guard)) : steps;
    }

    private List<Step> cutChoice(POBinCond choice, Guard guard) throws IOException {
        if (!hasCall(choice.getLhs()) && !hasCall(choice.getRhs())) {
            return cut(choice.getCond(), guard);
        }
        Step condition = condition(choice.getCond(), DataType.BOOLEAN, guard);
        choice.setCond(condition.slot);
        List<Step> steps = new ArrayList<>(Collections.singleton(condition));
        steps.addAll(cut(choice.getLhs(), new Guard(condition, Test.TRUE)));
        steps.addAll(cut(choice.getRhs(), new Guard(condition, Test.FALSE)));
        return steps;
    }

    private List<Step> cutShortCircuit(BinaryExpressionOperator both, Test test, Guard guard) throws IOException {
        Step condition = condition(both.getLhs(), both.getResultType(), guard);
        both.setLhs(condition.slot);
        List<Step> steps = new ArrayList<>(Collections.singleton(condition));
        steps.addAll(cut(both.getRhs(), new Guard(condition, test)));
        return steps;
    }

    /** Null unless the operator's left side decides whether Pig evaluates its right side. */
    private static Test testBeforeRightSide(PhysicalOperator operator) {
        if (operator instanceof Add || operator instanceof Subtract || operator instanceof Multiply
            || operator instanceof Divide || operator instanceof Mod) {
            return Test.NOT_NULL;
        }
        return operator instanceof POAnd ? Test.NOT_FALSE : operator instanceof POOr ? Test.NOT_TRUE : null;
    }

    /** Calls below an operator of any other kind are left to be made one at a time. */
    private static boolean readsAllOperands(PhysicalOperator operator) {
        return operator instanceof POUserFunc || operator instanceof BinaryComparisonOperator || operator instanceof POCast
            || operator instanceof UnaryExpressionOperator || operator instanceof POProject || operator instanceof POMapLookUp
            || !(operator instanceof ExpressionOperator);
    }

    private Step condition(PhysicalOperator operator, byte type, Guard guard) throws IOException {
        List<Step> inside = cut(operator, guard);
        Slot slot = new Slot(operator, type, false);
        return add(new Step(all.size(), slot, guard, inside, expression, operator, null));
    }

    private Step nested(PhysicalOperator nested, List<Step> inside, Guard guard) throws IOException {
        HoldBack streamer = new HoldBack(new Steps(nested, batchRows, Batching.mayStopAfter(nested, expression), isTentative));
        streamer.setInputs(nested.getInputs());
        streamer.steps.cut();
        Slot slot = new Slot(nested, DataType.TUPLE, false);
        nested.setInputs(Collections.<PhysicalOperator>singletonList(slot));
        return add(new Step(all.size(), slot, guard, inside, expression, streamer, null));
    }

    private Step call(POUserFunc call, List<Step> inside, Guard guard) throws IOException {
        Slot slot = new Slot(call, DataType.BYTEARRAY, true);
        POUserFunc withArguments = null;
        // A call with no arguments is a root of its plan. Pig hands it the row, and so calls it once for each.
        if (!operands(call).isEmpty()) {
            withArguments = new POUserFunc(Batching.keyBeside(call), -1, call.getInputs(), call.getFuncSpec());
        }
        return add(new Step(all.size(), slot, guard, inside, expression, withArguments, call));
    }

    private Step add(Step step) {
        all.add(step);
        return step;
    }

    static boolean has(PhysicalPlan plan, Predicate<PhysicalOperator> test) {
        return plan.getKeys().values().stream().anyMatch(test);
    }

    static boolean hasCall(PhysicalPlan expression) {
        return has(expression, operator -> isCall(operator) || evaluatesCall(operator));
    }

    static boolean evaluatesCall(PhysicalOperator operator) {
        return Batching.expressionsOf(operator).stream().anyMatch(Steps::hasCall);
    }

    private boolean hasCall(PhysicalOperator operator) {
        return isCall(operator) || evaluatesCall(operator) || operands(operator).stream().anyMatch(this::hasCall);
    }

    private static boolean isCall(PhysicalOperator operator) {
        return operator instanceof POUserFunc && ((POUserFunc) operator).getFunc() instanceof Batchable;
    }

    private List<PhysicalOperator> operands(PhysicalOperator operator) {
        List<PhysicalOperator> operands = expression.getPredecessors(operator);
        return operands == null ? Collections.<PhysicalOperator>emptyList() : operands;
    }
}
