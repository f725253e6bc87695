package org.pigkit.plan;

import org.apache.pig.backend.executionengine.ExecException;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.POStatus;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PhysicalOperator;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.Result;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.plans.PhysicalPlan;

/**
 * Follows a merge join that gets held rows. The join takes any row that arrives after the input's end for the last,
 * so it learns of the end only from this operator, once no row is held.
 */
final class MergeJoinDriver extends AddedOperator {
    private static final long serialVersionUID = 1;

    private final HoldBack holder;
    /** Whether the task runs the plan anew for each row of input, rather than once for all. */
    private final boolean runsForEachRow;
    private final PhysicalPlan seenByJoin = new PhysicalPlan();
    private boolean isDone;

    MergeJoinDriver(PhysicalOperator join, HoldBack holder, boolean runsForEachRow) {
        super(join);
        this.holder = holder;
        this.runsForEachRow = runsForEachRow;
    }

    @Override
    public Result getNextTuple() throws ExecException {
        inputs.get(0).setParentPlan(seenByJoin);
        while (!isDone) {
            Result joined = inputs.get(0).getNextTuple();
            if (joined.returnStatus != POStatus.STATUS_EOP) {
                return joined;
            } else if (runsForEachRow && holder.isReleasing()) {
                continue;  // the right side has ended, and Pig would go on with the next row on the left
            } else if (runsForEachRow && !parentPlan.endOfAllInput) {
                break;
            }
            isDone = seenByJoin.endOfAllInput;
            seenByJoin.endOfAllInput = true;
        }
        return RESULT_EOP;
    }
}
