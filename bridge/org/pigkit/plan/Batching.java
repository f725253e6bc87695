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
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.expressionOperators.POUserFunc;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.plans.PhysicalPlan;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.relationalOperators.PODemux;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.relationalOperators.POFilter;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.relationalOperators.POForEach;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.relationalOperators.POLocalRearrange;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.relationalOperators.POMergeJoin;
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
 * <p>It knows the operators of Pig 0.17 and 0.18. Around any other operator it changes
 * nothing, and each call there is made by itself.
 */
public final class Batching {
    private static final String PROPERTY = "pigkit.python.batch";
    private static final String DEFAULT_ROWS = "4096";
    static final String ADVICE = "This is a fault in pigkit. To get past it, turn batching off: SET " + PROPERTY + " 0;";

    /** The operators that may follow held rows. These read all of their input, and do not mind if rows come late. */
    private static final List<String> READ_ALL = Arrays.asList(
        "HoldBack", "MergeJoinDriver", "POForEach", "POFilter", "POUnion", "POSplit", "POStore", "POLocalRearrange",
        "POPreCombinerLocalRearrange", "POPartialAgg", "POFRJoin", "POPartitionRearrange", "POCounter", "POReservoirSample", "POCollectedGroup",
        "POStoreTez", "POLocalRearrangeTez", "POFRJoinTez", "POPartitionRearrangeTez", "POCounterTez", "POValueOutputTez");
    /** These may follow too, but can stop reading. */
    private static final List<String> MAY_STOP = Arrays.asList("POLimit", "POCross", "POStream", "POMergeJoin", "POMergeJoinTez");

    private final int batchRows;
    /** The plan of one task, and those of the branches inside it. */
    private final List<Pipeline> pipelines = new ArrayList<>();
    /** How many of the task's operators evaluate each expression. Cutting one into steps would change it for all. */
    private final Map<PhysicalPlan, Integer> users = new IdentityHashMap<>();

    private Batching(int batchRows) {
        this.batchRows = batchRows;
    }

    public static void rewrite(OperatorPlan<?> jobs, Properties settings) throws IOException {
        String setting = settings.getProperty(PROPERTY, DEFAULT_ROWS).trim();
        if (!setting.matches("\\d{1,9}")) {
            throw new IOException(PROPERTY + " is a number of rows, or 0 for no batching, and not '" + setting + "'");
        }
        int rows = Integer.parseInt(setting);
        if (rows > 0 && jobs instanceof MROperPlan) {
            for (MapReduceOper job : (MROperPlan) jobs) {
                new Batching(rows).rewriteTask(job.mapPlan, job.mapPlan, true);
                new Batching(rows).rewriteTask(job.reducePlan, job.reducePlan, true);
            }
            new EndOfAllInputSetter((MROperPlan) jobs).visit();  // Tez does this later, by itself
        } else if (rows > 0 && jobs instanceof TezPlanContainer) {
            for (TezPlanContainerNode graph : (TezPlanContainer) jobs) {
                for (TezOperator vertex : graph.getTezOperPlan()) {
                    new Batching(rows).rewriteTask(vertex.plan, vertex.plan, false);
                }
            }
        } else if (rows > 0 && jobs instanceof PhysicalPlan) {  // a DUMP that needs no job
            new Batching(rows).rewriteTask((PhysicalPlan) jobs, null, false);
        }
    }

    private void rewriteTask(PhysicalPlan plan, PhysicalPlan toldOfEnd, boolean runsForEachRow) throws IOException {
        add(plan, toldOfEnd, runsForEachRow);
        for (Pipeline pipeline : pipelines) {
            pipeline.rewrite();
        }
    }

    private void add(PhysicalPlan plan, PhysicalPlan toldOfEnd, boolean runsForEachRow) {
        pipelines.add(new Pipeline(plan, toldOfEnd, runsForEachRow));
        for (PhysicalOperator operator : plan) {
            expressionsOf(operator).forEach(expression -> users.merge(expression, 1, Integer::sum));
            if (operator instanceof POSplit) {
                ((POSplit) operator).getPlans().forEach(branch -> add(branch, branch, true));
            } else if (operator instanceof PODemux) {  // a reducer that several GROUPs share
                ((PODemux) operator).getPlans().forEach(branch -> add(branch, toldOfEnd, true));
            }
        }
    }

    private final class Pipeline {
        private final PhysicalPlan plan;
        /** The plan on which Pig marks the end of this one's input, if any. */
        private final PhysicalPlan toldOfEnd;
        private final boolean runsForEachRow;

        Pipeline(PhysicalPlan plan, PhysicalPlan toldOfEnd, boolean runsForEachRow) {
            this.plan = plan;
            this.toldOfEnd = toldOfEnd;
            this.runsForEachRow = runsForEachRow;
        }

        void rewrite() throws IOException {
            // Pig can show one plan to the listener twice, as when embedded scripts run side by side.
            if (Steps.has(plan, AddedOperator.class::isInstance)) {
                return;
            }
            List<PhysicalOperator> operators = new ArrayList<>(plan.getKeys().values());
            for (PhysicalOperator operator : operators) {
                if (Steps.evaluatesCall(operator) && canHoldRowsBefore(operator)) {
                    insert(new HoldBack(new Steps(operator, batchRows, mayStopAfter(operator, plan), false)), before(operator), operator);
                }
            }
            for (PhysicalOperator join : operators) {
                PhysicalOperator holder = join instanceof POMergeJoin ? join : null;
                while (holder != null && !(holder instanceof HoldBack)) {
                    holder = before(holder);
                }
                if (holder != null) {
                    insert(new MergeJoinDriver(join, (HoldBack) holder, runsForEachRow), join, plan.getSuccessors(join).get(0));
                }
            }
            // At the end, Pig 0.17 asks each branch of a shared reducer for only one row. After the STORE, which gives
            // no rows, a FOREACH goes on asking.
            if (toldOfEnd != null && toldOfEnd != plan && !PlanHelper.getPhysicalOperators(plan, POUserFunc.class).isEmpty()) {
                plan.addAsLeaf(new POForEach(keyBeside(operators.get(0)), -1, new ArrayList<>(), new ArrayList<>()));
            }
        }

        private boolean canHoldRowsBefore(PhysicalOperator operator) throws IOException {
            boolean isSafe = (plan.getPredecessors(operator) == null || plan.getPredecessors(operator).size() == 1)
                && expressionsOf(operator).stream().allMatch(expression -> users.get(expression) == 1 || !Steps.hasCall(expression));
            for (PhysicalOperator later : from(operator, plan)) {
                // A FOREACH that needs end-of-input processing would mistake the first held row that arrives after the
                // input's end for the last row.
                isSafe &= (isOneOf(READ_ALL, later) || isOneOf(MAY_STOP, later))
                    && !(later instanceof POForEach && ((POForEach) later).needEndOfAllInputProcessing());
            }
            return isSafe;
        }

        private PhysicalOperator before(PhysicalOperator operator) {
            return plan.getPredecessors(operator) == null ? null : plan.getPredecessors(operator).get(0);
        }

        private void insert(PhysicalOperator added, PhysicalOperator before, PhysicalOperator after) throws IOException {
            added.setParentPlan(toldOfEnd);
            plan.add(added);
            if (before != null) {
                plan.disconnect(before, after);
                plan.connect(before, added);
            }
            plan.connect(added, after);
        }
    }

    /** The operator, and all that follow it. */
    private static List<PhysicalOperator> from(PhysicalOperator operator, PhysicalPlan plan) {
        List<PhysicalOperator> found = new ArrayList<>(Collections.singleton(operator));
        if (plan.getSuccessors(operator) != null) {
            plan.getSuccessors(operator).forEach(next -> found.addAll(from(next, plan)));
        }
        return found;
    }

    static boolean mayStopAfter(PhysicalOperator operator, PhysicalPlan plan) {
        return from(operator, plan).stream().anyMatch(later -> isOneOf(MAY_STOP, later));
    }

    private static boolean isOneOf(List<String> classes, PhysicalOperator operator) {
        return classes.contains(operator.getClass().getSimpleName());
    }

    /** What an operator evaluates once for each row: GENERATE's items, a condition, or the keys of a GROUP or JOIN. */
    static List<PhysicalPlan> expressionsOf(PhysicalOperator operator) {
        List<PhysicalPlan> expressions = null;
        if (operator instanceof POForEach) {
            expressions = ((POForEach) operator).getInputPlans();
        } else if (operator instanceof POFilter) {
            expressions = Collections.singletonList(((POFilter) operator).getPlan());
        } else if (operator instanceof POLocalRearrange) {
            expressions = ((POLocalRearrange) operator).getPlans();
        } else if (operator instanceof POMergeJoin) {
            expressions = ((POMergeJoin) operator).getLRs()[0].getPlans();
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
