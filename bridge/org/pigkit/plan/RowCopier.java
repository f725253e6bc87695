package org.pigkit.plan;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.pig.data.AccumulativeBag;
import org.apache.pig.data.BagFactory;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.ReadOnceBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;

/** Copies the rows of one batch, since a loader or a Java function may fill the same tuple or bag again. */
final class RowCopier {
    private static final long MOST_BYTES = 4 << 20;
    private static final int OBJECT_BYTES = 24;
    private static final TupleFactory TUPLES = TupleFactory.getInstance();

    /** False once a row could not be copied. It must then go on before the next is read. */
    boolean canWait = true;
    private long bytes;

    boolean isFull() {
        return bytes >= MOST_BYTES;
    }

    Tuple copyRow(Tuple row) {
        Object copy = copy(row);
        return canWait ? (Tuple) copy : row;
    }

    /** For a key and the bags that Pig streams to accumulators. */
    Tuple copyGroup(Tuple row) throws IOException {
        ReadGroup group = new ReadGroup(((AccumulativeBag) row.get(1)).getTuplebuffer(), row.size() - 1);
        Tuple copy = TUPLES.newTuple(copy(row.get(0)));
        for (int input = 0; input < group.first.size(); input++) {
            group.first.get(input).forEach(tuple -> bytes += tuple.getMemorySize());
            copy.append(new AccumulativeBag(group, input));
        }
        canWait &= group.rest == null;
        return copy;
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
}
