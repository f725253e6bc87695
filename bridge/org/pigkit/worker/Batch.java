package org.pigkit.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.pig.data.DataByteArray;

/** Rows of one width on their way to Python, held as columns. The caller may reuse a row once it is added. */
public final class Batch {
    /** The two choices in how Pig's values look to Python. */
    public enum Style {
        /** Untyped fields are bytes. */
        BYTES,
        /** Untyped fields are text, as Pig's cast would give it. */
        TEXT,
        /** As BYTES, and a float is the double that prints alike: 0.1f is 0.1, not 0.10000000149. */
        FOR_STORERS;

        Object apply(Object value) {
            if (value instanceof Float) {
                return this == FOR_STORERS ? Double.parseDouble(value.toString()) : ((Float) value).doubleValue();
            }
            return this == TEXT && value instanceof DataByteArray ? new String(bytesOf((DataByteArray) value), UTF_8) : value;
        }

        static byte[] bytesOf(DataByteArray value) {
            return value.get() == null ? new byte[0] : value.get();
        }
    }

    private final Style style;
    private Column[] columns = {};
    private int size;
    private long bytes;

    public Batch(Style style) {
        this.style = style;
    }

    public int size() {
        return size;
    }

    /** An estimate of the batch's size once it is written. */
    public long bytes() {
        return bytes;
    }

    /** Whether the row has this batch's width. Where there is no schema, rows may differ in width. */
    public boolean takes(List<Object> row) {
        return size == 0 || row.size() == columns.length;
    }

    public void add(List<Object> values) {
        if (size == 0) {
            columns = new Column[values.size()];
            Arrays.setAll(columns, each -> new Column());
        }
        for (int i = 0; i < columns.length; i++) {
            columns[i].add(style.apply(values.get(i)));
        }
        size++;
        bytes++;
    }

    void writeTo(Marshaller out) {
        out.tuple(2).write(size).tuple(columns.length);
        for (Column column : columns) {
            column.writeTo(out);
        }
    }

    private final class Column {
        /** Texts, or numbers of one class. Python reads such a column far faster than a list. */
        private final List<Object> alike = new ArrayList<>();
        private Class<?> kind;
        /** Takes over at the first value of another kind. */
        private Marshaller mixed;

        void add(Object value) {
            if (mixed == null && isAlike(value)) {
                alike.add(value);
                bytes += value instanceof String ? ((String) value).length() + 1 : Long.BYTES;
                return;
            }
            if (mixed == null) {
                mixed = new Marshaller(style);
                alike.forEach(mixed::write);
            }
            bytes -= mixed.size();
            bytes += mixed.write(value).size();
        }

        private boolean isAlike(Object value) {
            if (kind == null && (value instanceof String || value instanceof Double || value instanceof Integer || value instanceof Long)) {
                kind = value.getClass();
            }
            return value != null && value.getClass() == kind && (kind != String.class || ((String) value).indexOf(0) < 0);
        }

        @SuppressWarnings("unchecked")
        void writeTo(Marshaller out) {
            if (mixed != null) {
                (mixed.hasStandIns ? out.tuple(2).write("stand-ins") : out).list(size, mixed);
            } else if (kind == String.class) {
                out.write(String.join("\0", (List<String>) (List<?>) alike));
            } else if (kind == Integer.class) {
                out.tuple(2).write("i").array(alike, Integer.BYTES);
            } else {
                out.tuple(2).write(kind == Long.class ? "q" : "d").array(alike, Long.BYTES);
            }
        }
    }
}
