package org.pigkit.plan;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.pig.data.BagFactory;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.ReadOnceBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;

/** One batch of rows, and what each step has worked out for them. */
final class HeldRows {
    private static final long MOST_BYTES = 4 << 20;
    private static final int OBJECT_BYTES = 24;
    private static final TupleFactory TUPLES = TupleFactory.getInstance();

    private final List<Step> steps;
    private final List<Tuple> rows = new ArrayList<>();
    /** By step and row: a condition's value, the number of a call, or SKIPPED. */
    private final Object[][] values;
    private final Batchable.Calls[] calls;
    private long bytes;
    private boolean canWait = true;
    private int released;

    HeldRows(List<Step> steps) {
        this.steps = steps;
        values = new Object[steps.size()][];
        calls = new Batchable.Calls[steps.size()];
    }

    /** Keeps a copy, since a loader or a Java function may fill the same tuple or bag again. */
    void add(Tuple row) {
        Object copy = copy(row);
        rows.add(canWait ? (Tuple) copy : row);
    }

    /** False once a row could not be copied. It must then go on before the next is read. */
    boolean canWait() {
        return canWait;
    }

    boolean isFull(int mostRows) {
        return rows.size() >= mostRows || bytes >= MOST_BYTES;
    }

    private Object copy(Object value) {
        bytes += OBJECT_BYTES;
        if (value instanceof String) {
            bytes += 2L * ((String) value).length();
        } else if (value instanceof Number || value == null) {
            return value;
        } else if (value instanceof DataByteArray) {
            byte[] content = ((DataByteArray) value).get();
            bytes += content == null ? 0 : content.length;
            return new DataByteArray(content);
        } else if (value instanceof Tuple) {
            List<Object> fields = new ArrayList<>(((Tuple) value).size());
            for (Object field : ((Tuple) value).getAll()) {
                fields.add(copy(field));
            }
            return TUPLES.newTupleNoCopy(fields);
        } else if (value instanceof DataBag) {
            return copyBag((DataBag) value);
        } else if (value instanceof Map) {
            return copyMap((Map<?, ?>) value);
        }
        return value;
    }

    private Object copyBag(DataBag bag) {
        // The size is checked before reading, because a spilled bag that is read only in part keeps its file open.
        canWait &= !(bag instanceof ReadOnceBag) && bag.size() < MOST_BYTES / (4 * OBJECT_BYTES);
        if (!canWait) {
            return bag;
        }
        List<Tuple> tuples = new ArrayList<>();
        for (Tuple tuple : bag) {
            canWait &= bytes < 2 * MOST_BYTES;
            if (canWait) {
                tuples.add((Tuple) copy(tuple));
            }
        }
        return BagFactory.getInstance().newDefaultBag(tuples);
    }

    private Object copyMap(Map<?, ?> map) {
        // Pig treats some classes of map specially, so only plain ones are copied. The copy keeps the order of the keys.
        canWait &= map.getClass() == HashMap.class || map.getClass() == LinkedHashMap.class;
        Map<Object, Object> entries = new LinkedHashMap<>();
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            entries.put(copy(entry.getKey()), copy(entry.getValue()));
        }
        return entries;
    }

    /** Runs either the steps that need answers from Python, or those that do not. */
    void runSteps(boolean needingAnswers) throws IOException {
        for (Step step : steps) {
            if (step.needsAnswers == needingAnswers && !rows.isEmpty()) {
                run(step);
            }
        }
    }

    private void run(Step step) throws IOException {
        Object[] column = values[step.index] = new Object[rows.size()];
        Batchable.Calls batch = calls[step.index] = step.call == null ? null : step.function().newCalls();
        Object[] conditions = step.guard == null ? null : values[step.guard.condition.index];
        for (int row = 0; row < column.length; row++) {
            if (conditions != null && !step.guard.allows(conditions[row])) {
                column[row] = Slot.SKIPPED;
            } else {
                fillSlots(step.inside, row);
                Object value = step.evaluate(rows.get(row));
                column[row] = batch == null ? value : (Object) batch.add((Tuple) value);
            }
        }
        if (batch != null) {
            batch.send();
        }
    }

    private void fillSlots(List<Step> chosen, int row) throws IOException {
        for (int i = 0; i < chosen.size(); i++) {
            Step step = chosen.get(i);
            Object value = values[step.index][row];
            step.slot.fill(step.call == null || value == Slot.SKIPPED ? value : calls[step.index].result((Integer) value));
        }
    }

    /** The next row, with its values in the given steps' slots; null after the last. */
    Tuple release(List<Step> outermost) throws IOException {
        if (released < rows.size()) {
            fillSlots(outermost, released);
            return rows.set(released++, null);
        }
        for (Batchable.Calls each : calls) {
            if (each != null) {
                each.close();
            }
        }
        return null;
    }

    int unreleased() {
        return rows.size() - released;
    }
}
