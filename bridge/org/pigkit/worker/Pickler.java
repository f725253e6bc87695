package org.pigkit.worker;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;
import org.joda.time.DateTime;

/** Writes Pig's values in Python's pickle protocol 3, whose opcodes `pickletools` documents. */
public final class Pickler {
    private static final int PROTO = 0x80, STOP = '.', MARK = '(', NONE = 'N', NEWTRUE = 0x88, NEWFALSE = 0x89;
    private static final int BININT = 'J', LONG1 = 0x8a, LONG4 = 0x8b, BINFLOAT = 'G';
    private static final int BINUNICODE = 'X', BINBYTES = 'B', TUPLE = 't', TUPLE1 = 0x85, TUPLE2 = 0x86;
    private static final int LIST = 'l', DICT = 'd', GLOBAL = 'c', REDUCE = 'R', BINPUT = 'q', BINGET = 'h';
    private static final String[] CALLABLES = {"pigkit.worker.main\nmoment\n", "decimal\nDecimal\n"};
    private static final int MOMENT = 0, DECIMAL = 1;

    private final boolean[] remembered = new boolean[CALLABLES.length];
    private ByteBuffer buffer = ByteBuffer.allocate(256).order(ByteOrder.LITTLE_ENDIAN);

    public Pickler() {
        put(PROTO).put((byte) 3);
    }

    public int size() {
        return buffer.position();
    }

    public void beginList() {
        put(MARK);
    }

    public void endList() {
        put(LIST);
    }

    byte[] finish() {
        return put(STOP).array();
    }

    public void write(Object value) {
        if (value == null) {
            put(NONE);
        } else if (value instanceof String) {
            putBytes(BINUNICODE, ((String) value).getBytes(StandardCharsets.UTF_8));
        } else if (value instanceof Integer) {
            put(BININT).putInt((Integer) value);
        } else if (value instanceof Long) {
            put(LONG1).put((byte) 8).putLong((Long) value);
        } else if (value instanceof Double) {
            put(BINFLOAT).putLong(Long.reverseBytes(Double.doubleToRawLongBits((Double) value)));
        } else if (value instanceof Float) {
            write(Double.valueOf(value.toString()));  // 0.1f is 0.1, not 0.10000000149
        } else if (value instanceof Boolean) {
            put((Boolean) value ? NEWTRUE : NEWFALSE);
        } else if (value instanceof DataByteArray) {
            byte[] bytes = ((DataByteArray) value).get();
            putBytes(BINBYTES, bytes == null ? new byte[0] : bytes);
        } else if (value instanceof Tuple) {
            putAll(((Tuple) value).getAll(), TUPLE);
        } else if (value instanceof DateTime) {
            DateTime time = (DateTime) value;
            putCallable(MOMENT);
            write(time.getMillis());
            write(time.getZone().getOffset(time));
            put(TUPLE2).put((byte) REDUCE);
        } else if (value instanceof Map) {
            put(MARK);
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                write(String.valueOf(entry.getKey()));
                write(entry.getValue());
            }
            put(DICT);
        } else if (value instanceof Iterable) {
            putAll((Iterable<?>) value, LIST);
        } else if (value instanceof BigDecimal) {
            putCallable(DECIMAL);
            write(value.toString());
            put(TUPLE1).put((byte) REDUCE);
        } else if (value instanceof BigInteger) {
            byte[] bigEndian = ((BigInteger) value).toByteArray();
            byte[] littleEndian = new byte[bigEndian.length];
            for (int i = 0; i < bigEndian.length; i++) {
                littleEndian[i] = bigEndian[bigEndian.length - 1 - i];
            }
            putBytes(LONG4, littleEndian);
        } else {
            throw new IllegalArgumentException("a " + value.getClass().getName() + " is not a Pig value");
        }
    }

    private void putAll(Iterable<?> items, int closer) {
        put(MARK);
        for (Object item : items) {
            write(item);
        }
        put(closer);
    }

    private void putCallable(int which) {
        if (!remembered[which]) {
            put(GLOBAL).put(CALLABLES[which].getBytes(StandardCharsets.US_ASCII));
        }
        put(remembered[which] ? BINGET : BINPUT).put((byte) which);
        remembered[which] = true;
    }

    private void putBytes(int opcode, byte[] bytes) {
        reserve(bytes.length);
        buffer.put((byte) opcode).putInt(bytes.length).put(bytes);
    }

    private ByteBuffer put(int opcode) {
        reserve(0);
        return buffer.put((byte) opcode);
    }

    /** Makes room for this many bytes, and for any opcode with its fixed argument. */
    private void reserve(int length) {
        if (buffer.remaining() - 64 < length) {
            long needed = size() + 64L + length;
            if (needed > Integer.MAX_VALUE - 16) {
                throw new IllegalArgumentException("a row is larger than 2 GB");
            }
            byte[] larger = Arrays.copyOf(buffer.array(), (int) Math.min(2 * needed, Integer.MAX_VALUE - 16));
            buffer = ByteBuffer.wrap(larger, size(), larger.length - size()).order(ByteOrder.LITTLE_ENDIAN);
        }
    }
}
