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

    public static synchronized long count(String id, boolean value) {
        return seen(id).getOrDefault(value, 0L);
    }

    /** How often a condition was false or null. */
    public static synchronized long others(String id) {
        return count(id, false) + seen(id).getOrDefault(null, 0L);
    }

    /** For each input of a JOIN, how many of its rows have a match in all the others, and how many have not. */
    public static synchronized long[][] matches(String[] inputs) {
        long[][] counts = new long[inputs.length][2];
        for (int index = 0; index < inputs.length; index++) {
            for (Map.Entry<Object, Long> key : seen(inputs[index]).entrySet()) {
                boolean isMatched = !hasNull(key.getKey());
                for (String other : inputs) {
                    isMatched &= seen(other).containsKey(key.getKey());
                }
                counts[index][isMatched ? 0 : 1] += key.getValue();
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

    private static boolean hasNull(Object key) {
        return ((Tuple) key).getAll().contains(null);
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
                boolean isKept = count(id, true) < ((Number) arguments.get(0)).longValue();
                see(id, isKept);
                return isKept;
            }
        }
    }

    /** Gives its argument, one of the `size` parts of the key of a JOIN or GROUP. Pig works out a key's parts in order. */
    public static class KeyPart extends Probe {
        private static final ThreadLocal<List<Object>> PARTS = ThreadLocal.withInitial(ArrayList::new);
        private final int size;

        public KeyPart(String id, String size) {
            super(id);
            this.size = Integer.parseInt(size);
        }

        @Override
        public Object exec(Tuple arguments) throws IOException {
            List<Object> parts = PARTS.get();
            parts.add(arguments.get(0));
            if (parts.size() == size) {
                see(id, TupleFactory.getInstance().newTuple(parts));
                parts.clear();
            }
            return arguments.get(0);
        }

        @Override
        public Schema outputSchema(Schema input) {
            return input;
        }
    }

    /** The key `BY *` where there is no schema. It gets the row's fields as its arguments. */
    public static class WholeRow extends Probe {
        public WholeRow(String id) {
            super(id);
        }

        @Override
        public Object exec(Tuple fields) {
            Tuple row = TupleFactory.getInstance().newTuple(fields.getAll());
            see(id, row);
            return row;
        }

        @Override
        public Schema outputSchema(Schema input) {
            return new Schema(new Schema.FieldSchema(null, DataType.TUPLE));
        }
    }
}
