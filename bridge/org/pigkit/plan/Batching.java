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
    private static final List<String> MAY_STOP = Arrays.asList("POLimit", "POStream", "POMergeJoin", "POMergeJoinTez");

    private final int batchRows;
    /** The plans of all tasks, and of the branches inside them. */
    private final List<Pipeline> pipelines = new ArrayList<>();
    /** How many operators evaluate each expression. A skewed join and its sampler, for one, share the left key. */
    private final Map<PhysicalPlan, Integer> users = new IdentityHashMap<>();

    private Batching(Properties settings) throws IOException {
        String rows = settings.getProperty(PROPERTY, DEFAULT_ROWS).trim();
        if (!rows.matches("\\d{1,9}")) {
            throw new IOException(PROPERTY + " is a number of rows, or 0 for no batching, and not '" + rows + "'");
        }
        batchRows = Integer.parseInt(rows);
    }

    public static void rewrite(OperatorPlan<?> jobs, Properties settings) throws IOException {
        Batching batching = new Batching(settings);
        if (jobs instanceof MROperPlan) {
            for (MapReduceOper job : (MROperPlan) jobs) {
                batching.add(job.mapPlan, job.mapPlan, true);
                batching.add(job.reducePlan, job.reducePlan, true);
            }
        } else if (jobs instanceof TezPlanContainer) {
            for (TezPlanContainerNode graph : (TezPlanContainer) jobs) {
                graph.getTezOperPlan().forEach(vertex -> batching.add(vertex.plan, vertex.plan, false));
            }
        } else if (jobs instanceof PhysicalPlan) {  // a DUMP that needs no job
            batching.add((PhysicalPlan) jobs, null, false);
        }
        for (Pipeline pipeline : batching.batchRows > 0 ? batching.pipelines : Collections.<Pipeline>emptyList()) {
            pipeline.rewrite();
        }
        if (jobs instanceof MROperPlan) {
            new EndOfAllInputSetter((MROperPlan) jobs).visit();  // Tez does this later, by itself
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
                    unshareExpressions(operator);
                    boolean mayStopEarly = from(operator).stream().anyMatch(later -> isOneOf(MAY_STOP, later));
                    insert(new HoldBack(new Steps(operator, batchRows, mayStopEarly)), before(operator), operator);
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
            boolean isSafe = plan.getPredecessors(operator) == null || plan.getPredecessors(operator).size() == 1;
            for (PhysicalOperator later : from(operator)) {
                // A FOREACH that needs end-of-input processing would mistake the first held row that arrives after the
                // input's end for the last row.
                isSafe &= (isOneOf(READ_ALL, later) || isOneOf(MAY_STOP, later))
                    && !(later instanceof POForEach && ((POForEach) later).needEndOfAllInputProcessing());
            }
            return isSafe;
        }

        /** The operator, and all that follow it. */
        private List<PhysicalOperator> from(PhysicalOperator operator) {
            List<PhysicalOperator> found = new ArrayList<>(Collections.singleton(operator));
            if (plan.getSuccessors(operator) != null) {
                plan.getSuccessors(operator).forEach(next -> found.addAll(from(next)));
            }
            return found;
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

    /** Cutting an expression into steps changes it, so the operator first gets its own copy of each that others use. */
    private void unshareExpressions(PhysicalOperator operator) throws IOException {
        List<PhysicalPlan> own = new ArrayList<>();
        for (PhysicalPlan expression : expressionsOf(operator)) {
            try {
                own.add(users.get(expression) > 1 && Steps.hasCall(expression) ? expression.clone() : expression);
            } catch (CloneNotSupportedException e) {
                throw new IOException(e);
            }
        }
        if (own.equals(expressionsOf(operator))) {
            return;
        } else if (operator instanceof POForEach) {
            ((POForEach) operator).setInputPlans(own);
        } else if (operator instanceof POFilter) {
            ((POFilter) operator).setPlan(own.get(0));
        } else if (operator instanceof POLocalRearrange) {
            ((POLocalRearrange) operator).setPlans(own);
        } else if (operator instanceof POMergeJoin) {
            ((POMergeJoin) operator).getLRs()[0].setPlans(own);
        } else {
            ((POPreCombinerLocalRearrange) operator).setPlans(own);
        }
    }

    static OperatorKey keyBeside(PhysicalOperator operator) {
        String scope = operator.getOperatorKey().getScope();
        return new OperatorKey(scope, NodeIdGenerator.getGenerator().getNextNodeId(scope));
    }
}
