package org.pigkit.combiner;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;

/**
 * What travels between the stages of an aggregate, on either Python.
 *
 * <p>An item is a row as it came, {@code (ROWS, row, ...)}, {@code (STATE, pickle)}, or one of those with the options
 * that followed the bag in the call: {@code (OPTIONS, options, item)}. The marks are Bytes, which Pig can store but no
 * script can make.
 */
public final class Partials {
    private static final Byte ROWS = 0, STATE = 1, OPTIONS = 2;
    /** Up to this many rows are cheaper to pass on than to turn into a pickled state in Python. */
    private static final int FEW_ROWS = 16;
    private static final TupleFactory TUPLES = TupleFactory.getInstance();

    /** Receives the rows and states that {@link #unpack} finds in an item. */
    public interface Sink {
        void addRow(Tuple row) throws IOException;

        void addState(DataByteArray pickle) throws IOException;
    }

    private Partials() {}

    public static DataBag bagIn(Tuple input) throws IOException {
        Object bag = input.get(0);
        if (bag != null && !(bag instanceof DataBag)) {
            throw new IOException("Expected a bag, found a " + DataType.findTypeName(bag));
        }
        return (DataBag) bag;
    }

    public static void unpack(Tuple given, Sink sink) throws IOException {
        Tuple item = withoutOptions(given);
        Byte mark = mark(item);
        if (mark == null) {
            sink.addRow(item);
        } else if (mark.equals(STATE)) {
            sink.addState((DataByteArray) item.get(1));
        } else {
            for (int i = 1; i < item.size(); i++) {
                sink.addRow((Tuple) item.get(i));
            }
        }
    }

    /** The item for a state; `pickle` is null if no row counted. */
    public static Tuple ofState(DataByteArray pickle) {
        return pickle == null ? TUPLES.newTuple(ROWS) : TUPLES.newTuple(Arrays.<Object>asList(STATE, pickle));
    }

    /** Merges the items without calling Python if there is only one, or they hold few rows. Otherwise gives null. */
    public static Tuple handOn(DataBag items) throws IOException {
        if (items.size() == 1) {
            return items.iterator().next();
        }
        return items.size() <= FEW_ROWS ? pack(items, FEW_ROWS) : null;
    }

    /** Rows and packs of rows as one pack; null if there is a state among them, or more than `most` rows. */
    static Tuple pack(Iterable<Tuple> items, int most) throws IOException {
        List<Object> pack = new ArrayList<>();
        Tuple options = null;
        pack.add(ROWS);
        for (Tuple given : items) {
            Tuple item = withoutOptions(given);
            options = optionsOf(given);
            if (ROWS.equals(mark(item))) {
                pack.addAll(item.getAll().subList(1, item.size()));
            } else {
                pack.add(item);
            }
            if (STATE.equals(mark(item)) || pack.size() - 1 > most) {
                return null;
            }
        }
        return withOptions(options, TUPLES.newTupleNoCopy(pack));
    }

    /** What follows the bag in a call, or null if nothing does. */
    public static Tuple optionsIn(Tuple input) {
        return input.size() == 1 ? null : TUPLES.newTuple(input.getAll().subList(1, input.size()));
    }

    /** Null if the item carries none. */
    public static Tuple optionsOf(Tuple item) throws IOException {
        return OPTIONS.equals(mark(item)) ? (Tuple) item.get(1) : null;
    }

    public static Tuple withOptions(Tuple options, Tuple item) {
        return options == null ? item : TUPLES.newTuple(Arrays.<Object>asList(OPTIONS, options, item));
    }

    private static Tuple withoutOptions(Tuple item) throws IOException {
        return OPTIONS.equals(mark(item)) ? (Tuple) item.get(2) : item;
    }

    private static Byte mark(Tuple item) throws IOException {
        Object first = item.size() == 0 ? null : item.get(0);
        return first instanceof Byte ? (Byte) first : null;
    }
}
