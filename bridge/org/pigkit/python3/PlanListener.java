package org.pigkit.python3;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.pig.backend.hadoop.executionengine.HExecutionEngine;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PhysicalOperator;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.relationalOperators.POStore;
import org.apache.pig.impl.PigContext;
import org.apache.pig.impl.PigImplConstants;
import org.apache.pig.impl.plan.OperatorPlan;
import org.apache.pig.impl.util.UDFContext;
import org.apache.pig.tools.pigstats.JobStats;
import org.apache.pig.tools.pigstats.OutputStats;
import org.apache.pig.tools.pigstats.PigProgressNotificationListener;
import org.apache.pig.tools.pigstats.ScriptState;
import org.pigkit.plan.Batching;
import org.pigkit.worker.Interpreter;

/** Pig shows its listeners each plan after the optimizers and before the tasks get it, which is when to batch calls. */
final class PlanListener implements PigProgressNotificationListener {
    static void register() {
        ScriptState script = ScriptState.get();
        if (script != null && script.getAllListeners().stream().noneMatch(PlanListener.class::isInstance)) {
            script.registerListener(new PlanListener());
        }
    }

    /** Pig shows no listener the plan of a DUMP that needs no job, so that is batched from its first call on. */
    static void batchIfFetching() throws IOException {
        PigContext pig = ScriptState.get() == null ? null : ScriptState.get().getPigContext();
        if (pig != null && pig.getProperties().containsKey(PigImplConstants.CONVERTED_TO_FETCH)) {
            for (PhysicalOperator operator : ((HExecutionEngine) pig.getExecutionEngine()).getLogToPhyMap().values()) {
                if (operator instanceof POStore) {
                    Batching.rewrite(operator.getParentPlan(), pig.getProperties());
                }
            }
        }
    }

    @Override
    public void initialPlanNotification(String script, OperatorPlan<?> plan) {
        try {
            Batching.rewrite(plan, UDFContext.getUDFContext().getClientSystemProps());
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
        if (Interpreter.isLocal()) {
            Workers.offerToTasks();
        } else {
            Workers.finish();
        }
    }

    /** A later job must run the file afresh, since it may read what this one stored. */
    @Override
    public void jobFinishedNotification(String script, JobStats job) {
        Workers.finish();
    }

    @Override
    public void launchCompletedNotification(String script, int succeeded) {
        Workers.finish();
    }

    @Override
    public void launchStartedNotification(String script, int jobs) {}

    @Override
    public void jobsSubmittedNotification(String script, int jobs) {}

    @Override
    public void jobStartedNotification(String script, String job) {}

    @Override
    public void jobFailedNotification(String script, JobStats job) {}

    @Override
    public void outputCompletedNotification(String script, OutputStats output) {}

    @Override
    public void progressUpdatedNotification(String script, int progress) {}
}
