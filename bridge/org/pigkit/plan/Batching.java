package org.pigkit.plan;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.MapReduceOper;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.plans.EndOfAllInputSetter;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.plans.MROperPlan;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PhysicalOperator;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.plans.PhysicalPlan;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.relationalOperators.PODemux;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.relationalOperators.POFilter;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.relationalOperators.POForEach;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.relationalOperators.POLocalRearrange;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.relationalOperators.POPreCombinerLocalRearrange;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.relationalOperators.POSplit;
import org.apache.pig.backend.hadoop.executionengine.tez.plan.TezPlanContainer;
import org.apache.pig.backend.hadoop.executionengine.tez.plan.TezPlanContainerNode;
import org.apache.pig.impl.plan.NodeIdGenerator;
import org.apache.pig.impl.plan.OperatorKey;
import org.apache.pig.impl.plan.OperatorPlan;

/**
 * Rewrites a plan that Pig is about to run, so that calls of Batchable functions are made many at a time.
 *
 * <p>It uses only public classes, and knows the operators of Pig 0.17 and 0.18. Around any other operator it changes
 * nothing, and each call there is made by itself.
 */
public final class Batching {
    private static final String PROPERTY = "pigkit.python.batch";
    private static final String DEFAULT_ROWS = "4096";
    static final String ADVICE = "This is a fault in pigkit. To get past it, turn batching off: SET " + PROPERTY + " 0;";

    /**
     * The operators that may follow held rows: they read all of their input, and do not mind if rows come late. LIMIT,
     * for one, is missing because it stops reading.
     */
    private static final List<String> SAFE_AFTER = Arrays.asList(
        "HoldBack", "POForEach", "POFilter", "POUnion", "POSplit", "POStore", "POLocalRearrange", "POPreCombinerLocalRearrange",
        "POPartialAgg", "POFRJoin", "POPartitionRearrange", "POCounter", "POReservoirSample",
        "POStoreTez", "POLocalRearrangeTez", "POFRJoinTez", "POPartitionRearrangeTez", "POCounterTez", "POValueOutputTez");

    private final int batchRows;
    /** The plans of all tasks, and of each SPLIT's branches. */
    private final List<PhysicalPlan> plans = new ArrayList<>();
    /** How many operators evaluate each expression. A skewed join and its sampler, for one, share the left key. */
    private final Map<PhysicalPlan, Integer> users = new IdentityHashMap<>();

    private Batching(int batchRows) {
        this.batchRows = batchRows;
    }

    public static void rewrite(OperatorPlan<?> jobs, Properties settings) throws IOException {
        String rows = settings.getProperty(PROPERTY, DEFAULT_ROWS).trim();
        if (!rows.matches("\\d{1,9}")) {
            throw new IOException(PROPERTY + " is a number of rows, or 0 for no batching, and not '" + rows + "'");
        }
        Batching batching = new Batching(Integer.parseInt(rows));
        if (batching.batchRows > 0 && jobs instanceof MROperPlan) {
            for (MapReduceOper job : (MROperPlan) jobs) {
                batching.add(job.mapPlan);
                batching.add(job.reducePlan);
            }
            batching.rewritePlans();
            new EndOfAllInputSetter((MROperPlan) jobs).visit();  // Tez does this later, by itself
        } else if (batching.batchRows > 0 && jobs instanceof TezPlanContainer) {
            for (TezPlanContainerNode graph : (TezPlanContainer) jobs) {
                graph.getTezOperPlan().forEach(vertex -> batching.add(vertex.plan));
            }
            batching.rewritePlans();
        }
    }

    private void add(PhysicalPlan plan) {
        for (PhysicalOperator operator : plan) {
            expressionsOf(operator).forEach(expression -> users.merge(expression, 1, Integer::sum));
        }
        // A reducer that serves several GROUPs never tells their plans that the input has ended.
        if (plan.getKeys().values().stream().anyMatch(PODemux.class::isInstance)) {
            return;
        }
        plans.add(plan);
        for (PhysicalOperator operator : plan) {
            if (operator instanceof POSplit) {
                ((POSplit) operator).getPlans().forEach(this::add);
            }
        }
    }

    private void rewritePlans() throws IOException {
        try {
            for (PhysicalPlan plan : plans) {
                for (PhysicalOperator operator : new ArrayList<>(plan.getKeys().values())) {
                    if (canHoldRowsBefore(operator, plan)) {
                        holdRowsBefore(operator, plan);
                    }
                }
            }
        } catch (CloneNotSupportedException e) {
            throw new IOException(e);
        }
    }

    private static boolean canHoldRowsBefore(PhysicalOperator operator, PhysicalPlan plan) throws IOException {
        List<PhysicalOperator> before = plan.getPredecessors(operator);
        // When embedded scripts run side by side, Pig can show one plan to the listener twice.
        boolean isDone = before != null && before.get(0) instanceof HoldBack;
        return !isDone && (before == null || before.size() == 1) && !operator.isAccumulative() && isSafeFrom(operator, plan);
    }

    private static boolean isSafeFrom(PhysicalOperator operator, PhysicalPlan plan) throws IOException {
        // A FOREACH that needs end-of-input processing would mistake the first held row that arrives after the input's
        // end for the last row.
        boolean isSafe = SAFE_AFTER.contains(operator.getClass().getSimpleName())
            && !(operator instanceof POForEach && ((POForEach) operator).needEndOfAllInputProcessing());
        List<PhysicalOperator> after = plan.getSuccessors(operator);
        return isSafe && (after == null || (after.size() == 1 && isSafeFrom(after.get(0), plan)));
    }

    private void holdRowsBefore(PhysicalOperator operator, PhysicalPlan plan) throws IOException, CloneNotSupportedException {
        List<Step> steps = new Steps(unsharedExpressionsOf(operator)).all;
        if (steps.isEmpty()) {
            return;
        }
        HoldBack holder = new HoldBack(keyBeside(operator), steps, batchRows);
        holder.addOriginalLocation(operator.getAlias(), Collections.<PhysicalOperator.OriginalLocation>emptyList());
        holder.setParentPlan(plan);
        plan.add(holder);
        if (plan.getPredecessors(operator) != null) {
            PhysicalOperator before = plan.getPredecessors(operator).get(0);
            plan.disconnect(before, operator);
            plan.connect(before, holder);
        }
        plan.connect(holder, operator);
    }

    /** What an operator evaluates once for each row: GENERATE's items, a condition, or the keys of a GROUP or JOIN. */
    private static List<PhysicalPlan> expressionsOf(PhysicalOperator operator) {
        List<PhysicalPlan> expressions = null;
        if (operator instanceof POForEach) {
            expressions = ((POForEach) operator).getInputPlans();
        } else if (operator instanceof POFilter) {
            expressions = Collections.singletonList(((POFilter) operator).getPlan());
        } else if (operator instanceof POLocalRearrange) {
            expressions = ((POLocalRearrange) operator).getPlans();
        } else if (operator instanceof POPreCombinerLocalRearrange) {
            expressions = ((POPreCombinerLocalRearrange) operator).getPlans();
        }
        return expressions == null ? Collections.<PhysicalPlan>emptyList() : expressions;
    }

    /** Cutting an expression into steps changes it, so the operator first gets its own copy of each that others use. */
    private List<PhysicalPlan> unsharedExpressionsOf(PhysicalOperator operator) throws IOException, CloneNotSupportedException {
        List<PhysicalPlan> own = new ArrayList<>();
        for (PhysicalPlan expression : expressionsOf(operator)) {
            own.add(users.get(expression) > 1 && Steps.hasCall(expression) ? expression.clone() : expression);
        }
        if (own.equals(expressionsOf(operator))) {
            return own;
        } else if (operator instanceof POForEach) {
            ((POForEach) operator).setInputPlans(own);
        } else if (operator instanceof POFilter) {
            ((POFilter) operator).setPlan(own.get(0));
        } else if (operator instanceof POLocalRearrange) {
            ((POLocalRearrange) operator).setPlans(own);
        } else {
            ((POPreCombinerLocalRearrange) operator).setPlans(own);
        }
        return own;
    }

    static OperatorKey keyBeside(PhysicalOperator operator) {
        String scope = operator.getOperatorKey().getScope();
        return new OperatorKey(scope, NodeIdGenerator.getGenerator().getNextNodeId(scope));
    }
}
