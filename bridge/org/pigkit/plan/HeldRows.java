package org.pigkit.plan;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.POStatus;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.Result;
import org.apache.pig.data.Tuple;

/** One batch of rows, and what each step has worked out for them. */
final class HeldRows {
    private final Steps steps;
    private final RowCopier copier = new RowCopier();
    /** All that the input gave, in order: rows, and Pig's marks, such as that for the end of the input or of a bag. */
    private final List<Result> rows = new ArrayList<>();
    /** One for each of those, and one for the next. */
    private final List<Deferred> effects = new ArrayList<>();
    /** By step and row: a condition's value, the number of a call, where a bag starts in `nested`, SKIPPED or STREAMED. */
    private final Object[][] values;
    private final Batchable.Calls[] calls;
    /** By step: the rows of all this batch's bags, for a nested FILTER or FOREACH. */
    private final HeldRows[] nested;
    private int released;

    HeldRows(Steps steps) {
        this.steps = steps;
        values = new Object[steps.all.size()][];
        calls = new Batchable.Calls[values.length];
        nested = new HeldRows[values.length];
        effects.add(steps.newEffects());
    }

    /** Reads the input on behalf of the row that is added next. */
    Result read(Work<Result> input) throws IOException {
        Result row = effects.get(rows.size()).run(input);
        return row == null ? new Result(POStatus.STATUS_ERR, null) : row;
    }

    /** Says whether more may follow. */
    boolean add(Result input) throws IOException {
        Object row = input.result;
        if (input.returnStatus == POStatus.STATUS_OK) {
            row = steps.operator.isAccumulative() ? copier.copyGroup((Tuple) row) : copier.copyRow((Tuple) row);
        }
        rows.add(new Result(input.returnStatus, row));
        effects.add(steps.newEffects());
        return !isEnd(input);
    }

    private static boolean isEnd(Result row) {
        return row.returnStatus == POStatus.STATUS_EOP || row.returnStatus == POStatus.STATUS_ERR;
    }

    boolean canWait() {
        return copier.canWait;
    }

    boolean isFull(long mostRows) {
        return rows.size() >= mostRows || copier.isFull();
    }

    /** Runs either the steps that need answers from Python, or those that do not. */
    void runSteps(boolean needingAnswers) throws IOException {
        for (Step step : steps.all) {
            if (step.needsAnswers == needingAnswers && !rows.isEmpty()) {
                run(step);
            }
            if (needingAnswers && nested[step.index] != null) {
                nested[step.index].runSteps(true);
            }
        }
    }

    private void run(Step step) throws IOException {
        Object[] column = values[step.index] = new Object[rows.size()];
        Batchable.Calls batch = calls[step.index] = step.call == null ? null : step.function().newCalls(steps.isTentative);
        HeldRows inner = nested[step.index] = step.streamer == null ? null : new HeldRows(step.streamer.steps);
        for (int row = 0; row < column.length; row++) {
            int at = row;
            boolean isReached = rows.get(row).returnStatus == POStatus.STATUS_OK && !effects.get(row).hasFailed()
                && (step.guard == null || step.guard.allows(values[step.guard.condition.index][row]));
            column[row] = isReached ? effects.get(row).run(() -> workOut(step, at)) : Slot.SKIPPED;
            if (batch != null && (row + 1 == column.length || (row + 1) % steps.batchRows == 0)) {
                batch.send();
            }
        }
        if (inner != null) {
            inner.runSteps(false);
        }
    }

    private Object workOut(Step step, int row) throws IOException {
        if (step.streams(!copier.canWait && row == rows.size() - 1)) {
            return Step.STREAMED;
        }
        fillSlots(step.inside, row);
        Tuple tuple = (Tuple) rows.get(row).result;
        HeldRows inner = nested[step.index];
        if (inner == null) {
            Object value = step.evaluate(tuple);
            return step.call == null ? value : (Object) calls[step.index].add((Tuple) value);
        }
        int start = inner.rows.size();
        step.attach(tuple);
        while (inner.add(inner.read(step.streamer::processInput))) {
            continue;
        }
        return start;
    }

    private void fillSlots(List<Step> chosen, int row) throws IOException {
        for (int i = 0; i < chosen.size(); i++) {
            Step step = chosen.get(i);
            Object value = values[step.index][row];
            if (value == Step.STREAMED) {
                fillSlots(step.inside, row);
                step.stream();
            } else {
                step.fill(value == Slot.SKIPPED ? value : forSlot(step, value));
            }
        }
    }

    private Object forSlot(Step step, Object value) throws IOException {
        HeldRows inner = nested[step.index];
        if (inner != null) {
            inner.released = (Integer) value;
            return (Work<Result>) inner::release;
        } else if (step.call != null && step.call.isAccumulative()) {  // behind `?:`, Pig may never ask for it
            return (Work<Object>) () -> calls[step.index].result((Integer) value);
        }
        return step.call == null ? value : calls[step.index].result((Integer) value);
    }

    /** The next row, with its values in the slots; null after the last. It stays at the end of the input or of a bag. */
    Result release() throws IOException {
        if (released == rows.size()) {
            return null;
        }
        Result row = rows.get(released);
        effects.get(released).takeEffect();
        if (row.returnStatus == POStatus.STATUS_OK) {
            fillSlots(steps.outermost, released);
        }
        released += isEnd(row) ? 0 : 1;
        return row;
    }

    long unreleased() {
        return rows.stream().skip(released).filter(row -> row.returnStatus == POStatus.STATUS_OK).count();
    }

    void close() throws IOException {
        for (int step = 0; step < values.length; step++) {
            if (calls[step] != null) {
                calls[step].close();
            } else if (nested[step] != null) {
                nested[step].close();
            }
        }
    }
}
