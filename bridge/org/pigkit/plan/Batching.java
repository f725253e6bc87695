package org.pigkit.plan;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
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
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.util.PlanHelper;
import org.apache.pig.backend.hadoop.executionengine.tez.plan.TezOperator;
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
                batching.rewrite(job.mapPlan);
                batching.rewrite(job.reducePlan);
            }
            new EndOfAllInputSetter((MROperPlan) jobs).visit();  // Tez does this later, by itself
        } else if (batching.batchRows > 0 && jobs instanceof TezPlanContainer) {
            for (TezPlanContainerNode graph : (TezPlanContainer) jobs) {
                for (TezOperator vertex : graph.getTezOperPlan()) {
                    batching.rewrite(vertex.plan);
                }
            }
        }
    }

    private void rewrite(PhysicalPlan plan) throws IOException {
        // A reducer that serves several GROUPs never tells their plans that the input has ended.
        if (PlanHelper.containsPhysicalOperator(plan, PODemux.class)) {
            return;
        }
        for (PhysicalOperator operator : new ArrayList<>(plan.getKeys().values())) {
            if (operator instanceof POSplit) {
                for (PhysicalPlan branch : ((POSplit) operator).getPlans()) {
                    rewrite(branch);
                }
            } else if (canHoldRowsBefore(operator, plan)) {
                holdRowsBefore(operator, plan);
            }
        }
    }

    private static boolean canHoldRowsBefore(PhysicalOperator operator, PhysicalPlan plan) throws IOException {
        List<PhysicalOperator> before = plan.getPredecessors(operator);
        // Embedded scripts that run side by side can announce one plan twice.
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

    private void holdRowsBefore(PhysicalOperator operator, PhysicalPlan plan) throws IOException {
        List<Step> steps;
        try {
            steps = new Steps(expressionsOf(operator)).all;
        } catch (CloneNotSupportedException e) {
            throw new IOException(e);
        }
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

    static OperatorKey keyBeside(PhysicalOperator operator) {
        String scope = operator.getOperatorKey().getScope();
        return new OperatorKey(scope, NodeIdGenerator.getGenerator().getNextNodeId(scope));
    }
}
