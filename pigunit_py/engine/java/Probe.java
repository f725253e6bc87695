package org.pigkit.engine;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.logicalLayer.schema.Schema;

/**
 * The functions that jvm/probes.py puts into a plan to measure coverage. Pig makes a function from its class's
 * name, so they cannot be Jython's. A test's tasks all run in this JVM, so they count in static fields.
 */
public abstract class Probe extends EvalFunc<Object> {
    /** For each probe, how often it saw each value. Values are equal when Pig says so, as 1.0 and 1.00 are. */
    private static final Map<String, Map<Object, Long>> SEEN = new HashMap<>();

    final String id;

    Probe(String id) {
        this.id = id;
    }

    public static synchronized void forget() {
        SEEN.clear();
    }

    /** How often a condition was true, false and null. */
    public static synchronized long[] truths(String id) {
        Map<Object, Long> seen = seen(id);
        return new long[] {seen.getOrDefault(true, 0L), seen.getOrDefault(false, 0L), seen.getOrDefault(null, 0L)};
    }

    /** How many rows of a JOIN's first input have a match in all the others, and how many of each have not. */
    public static synchronized long[] matches(String[] inputs) {
        long[] counts = new long[1 + inputs.length];
        for (int index = 0; index < inputs.length; index++) {
            for (Map.Entry<Object, Long> key : seen(inputs[index]).entrySet()) {
                boolean isMatched = !hasNull(key.getKey());
                for (String other : inputs) {
                    isMatched &= seen(other).containsKey(key.getKey());
                }
                counts[isMatched ? 0 : 1 + index] += isMatched && index > 0 ? 0 : key.getValue();
            }
        }
        return counts;
    }

    /** How many rows a GROUP gives. A key with a null makes a group of its own in each input. */
    public static synchronized long groups(String[] inputs, boolean[] isInner) {
        long groups = 0;
        for (int index = 0; index < inputs.length; index++) {
            for (Object key : seen(inputs[index]).keySet()) {
                boolean isNewGroup = true;
                for (int other = 0; other < inputs.length; other++) {
                    boolean isThere = other == index || (!hasNull(key) && seen(inputs[other]).containsKey(key));
                    isNewGroup &= isThere ? other >= index : !isInner[other];
                }
                groups += isNewGroup ? 1 : 0;
            }
        }
        return groups;
    }

    /** Pig looks only one level into a key, whether that is a column of tuples or has several parts. */
    private static boolean hasNull(Object key) {
        return key == null || (key instanceof Tuple && ((Tuple) key).getAll().contains(null));
    }

    static synchronized void see(String id, Object value) {
        seen(id).merge(value, 1L, Long::sum);
    }

    private static Map<Object, Long> seen(String id) {
        return SEEN.computeIfAbsent(id, absent -> new TreeMap<>(DataType::compare));
    }

    @Override
    public Schema outputSchema(Schema input) {
        return new Schema(new Schema.FieldSchema(null, DataType.BOOLEAN));
    }

    /** Gives its argument, a condition. */
    public static class Condition extends Probe {
        public Condition(String id) {
            super(id);
        }

        @Override
        public Object exec(Tuple arguments) throws IOException {
            see(id, arguments.get(0));
            return arguments.get(0);
        }
    }

    /** True for as many calls as its argument says. */
    public static class Limit extends Probe {
        public Limit(String id) {
            super(id);
        }

        @Override
        public Object exec(Tuple arguments) throws IOException {
            synchronized (Probe.class) {
                boolean isKept = truths(id)[0] < ((Number) arguments.get(0)).longValue();
                see(id, isKept);
                return isKept;
            }
        }
    }

    /**
     * Gives one of the `size` parts of the key of a JOIN or GROUP. Pig works out a key's parts in order. A part
     * such as `*`, where there is no schema, comes as several arguments and is their tuple.
     */
    public static class KeyPart extends Probe {
        private final int size;
        private final boolean isRange;
        private static final ThreadLocal<List<Object>> PARTS = ThreadLocal.withInitial(ArrayList::new);

        public KeyPart(String id, String size, String isRange) {
            super(id);
            this.size = Integer.parseInt(size);
            this.isRange = Boolean.parseBoolean(isRange);
        }

        @Override
        public Object exec(Tuple arguments) throws IOException {
            Object part = isRange ? TupleFactory.getInstance().newTuple(arguments.getAll()) : arguments.get(0);
            List<Object> parts = PARTS.get();
            parts.add(part);
            if (parts.size() == size) {
                see(id, size == 1 ? part : TupleFactory.getInstance().newTuple(parts));
                parts.clear();
            }
            return part;
        }

        @Override
        public Schema outputSchema(Schema input) {
            return isRange ? new Schema(new Schema.FieldSchema(null, DataType.TUPLE)) : input;
        }
    }
}
