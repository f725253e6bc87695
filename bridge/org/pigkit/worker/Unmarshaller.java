package org.pigkit.worker;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.data.BagFactory;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;
import org.joda.time.chrono.ISOChronology;
import org.pigkit.Schemas;

/** Reads Pig's values and batches, which pigkit/worker/batch.py describes. Python has checked their types. */
public final class Unmarshaller {
    static final int DIGIT_BITS = 15;
    private static final TupleFactory TUPLES = TupleFactory.getInstance();

    private final byte[] bytes;
    private final ByteBuffer buffer;

    public Unmarshaller(byte[] bytes) {
        this.bytes = bytes;
        buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Steps into a list or tuple, and gives its length. */
    public int enter() {
        buffer.get();
        return buffer.getInt();
    }

    /** Steps into a batch as far as its first column, and gives its number of rows. */
    public int enterBatch() {
        enter();
        int count = (Integer) read(null);
        enter();
        return count;
    }

    /** `table` holds what a coded column's earlier batches have sent. */
    public Object[] readColumn(ResourceFieldSchema field, int count, List<Object> table) {
        switch (bytes[buffer.position()]) {
            case 'u':
                return readJoined(count);
            case '(':
                enter();
                return readPacked((String) read(null), field, count, table);
            default:
                return readList(field);
        }
    }

    private Object[] readPacked(String form, ResourceFieldSchema field, int count, List<Object> table) {
        switch (form) {
            case "digits":
                return readDigitTexts(field.getType(), count);
            case "coded":
                return readCoded(field, table);
            case "offsets":
                return readArrowTexts(count);
            case "nulls":
                int first = (Integer) read(null), bits = skip(enter());
                Object[] column = readColumn(field, count, table);
                for (int i = 0, bit = first; i < count; i++, bit++) {
                    column[i] = (bytes[bits + bit / 8] >> bit % 8 & 1) == 0 ? null : column[i];
                }
                return column;
            default:
                return readArray(form.charAt(0), field.getType(), count);
        }
    }

    /** Where each text starts and the last ends, and then their UTF-8. The first offset may be above 0. */
    private Object[] readArrowTexts(int count) {
        ByteBuffer offsets = readNative();
        int start = offsets.getInt(), origin = skip(enter()) - start;
        Object[] column = new Object[count];
        for (int i = 0, end; i < count; i++, start = end) {
            end = offsets.getInt();
            column[i] = new String(bytes, origin + start, end - start, StandardCharsets.UTF_8);
        }
        return column;
    }

    /** Texts with NUL between them. */
    private Object[] readJoined(int count) {
        String joined = (String) read(null);
        Object[] column = new Object[count];
        for (int i = 0, start = 0; i < count; i++) {
            int end = i == count - 1 ? joined.length() : joined.indexOf(0, start);
            column[i] = joined.substring(start, end);
            start = end + 1;
        }
        return column;
    }

    /** Numbers in decimal, with NUL between them and nothing for null. */
    private Object[] readDigitTexts(byte type, int count) {
        Object[] column = new Object[count];
        for (int i = 0, at = skip(enter()), end = buffer.position(); i < count; i++, at++) {
            long number = 0, divisor = 0, sign = 1;
            int start = at;
            for (; at < end && bytes[at] != 0; at++) {
                if (bytes[at] == '-') {
                    sign = -1;
                } else if (bytes[at] == '.') {
                    divisor = 1;
                } else {
                    number = number * 10 + bytes[at] - '0';
                    divisor *= 10;
                }
            }
            if (at > start) {
                column[i] = type == DataType.DOUBLE
                    ? (Object) (sign * ((double) number / Math.max(1, divisor))) : whole(sign * number, type);
            }
        }
        return column;
    }

    /** Numbers as this machine holds them. */
    private ByteBuffer readNative() {
        int length = enter();
        return ByteBuffer.wrap(bytes, skip(length), length).order(ByteOrder.nativeOrder());
    }

    private Object[] readArray(char code, byte type, int count) {
        ByteBuffer array = readNative();
        Object[] column = new Object[count];
        for (int i = 0; i < count; i++) {
            if (code == 'd') {
                column[i] = real(array.getDouble(), type);
            } else {
                column[i] = whole(code == 'i' ? array.getInt() : array.getLong(), type);
            }
        }
        return column;
    }

    /** Where the table's new entries start, those entries, and a code for each row. */
    private Object[] readCoded(ResourceFieldSchema field, List<Object> table) {
        table.subList((Integer) read(null), table.size()).clear();
        table.addAll(Arrays.asList(readList(field)));
        Object[] column = new Object[enter() / 4];
        for (int i = 0; i < column.length; i++) {
            column[i] = table.get(buffer.getInt());
        }
        return column;
    }

    public Object[] readList(ResourceFieldSchema field) {
        Object[] values = new Object[enter()];
        for (int i = 0; i < values.length; i++) {
            values[i] = read(field);
        }
        return values;
    }

    /** With no field, the value's own type decides. */
    public Object read(ResourceFieldSchema field) {
        byte type = field == null ? DataType.UNKNOWN : field.getType();
        byte tag = buffer.get();
        switch (tag) {
            case 'N':
                return null;
            case 'T':
                return Boolean.TRUE;
            case 'F':
                return Boolean.FALSE;
            case 'i':
                return whole(buffer.getInt(), type);
            case 'l':
                return readPythonLong(type);
            case 'g':
                return real(buffer.getDouble(), type);
            case 'y':
                return new DateTime((long) buffer.getDouble(), DateTimeZone.forOffsetMillis((int) buffer.getDouble()));
            case '>':
                buffer.getInt();
                return new BigDecimal((String) read(null));
            case 'u':
                int length = buffer.getInt();
                return new String(bytes, skip(length), length, StandardCharsets.UTF_8);
            case 's':
                int start = skip(buffer.getInt());
                return new DataByteArray(bytes, start, buffer.position());
            case '(':
                return readTuple(field);
            case '[':
                return readBag(inner(field, 0));
            case '{':
                return readMap(inner(field, 0));
            default:
                throw new IllegalStateException("the Python worker sent a value of unknown kind " + tag);
        }
    }

    private static Object real(double number, byte type) {
        return type == DataType.FLOAT ? (Object) (float) number : (Object) number;
    }

    private static Object whole(long number, byte type) {
        switch (type) {
            case DataType.LONG:
                return number;
            case DataType.DATETIME:
                return new DateTime(number, ISOChronology.getInstanceUTC());
            case DataType.BIGINTEGER:
                return BigInteger.valueOf(number);
            default:
                return number == (int) number ? (Object) (int) number : (Object) number;
        }
    }

    /**
     * A long in marshal's format: the count of digits carries the sign, and the least significant digit comes first.
     */
    private Object readPythonLong(byte type) {
        int count = buffer.getInt();
        int digits = Math.abs(count);
        if (digits * DIGIT_BITS < Long.SIZE) {
            long number = 0;
            for (int i = 0; i < digits; i++) {
                number |= (long) buffer.getShort() << (DIGIT_BITS * i);
            }
            return whole(count < 0 ? -number : number, type);
        }
        BigInteger number = BigInteger.ZERO;
        for (int i = 0; i < digits; i++) {
            number = number.or(BigInteger.valueOf(buffer.getShort()).shiftLeft(DIGIT_BITS * i));
        }
        number = count < 0 ? number.negate() : number;
        return number.bitLength() < Long.SIZE ? whole(number.longValue(), type) : number;
    }

    private Tuple readTuple(ResourceFieldSchema field) {
        int size = buffer.getInt();
        List<Object> values = new ArrayList<>(size);
        for (int i = 0; i < size; i++) {
            values.add(read(inner(field, i)));
        }
        return TUPLES.newTupleNoCopy(values);
    }

    private Object readBag(ResourceFieldSchema row) {
        int size = buffer.getInt();
        List<Tuple> rows = new ArrayList<>(size);
        for (int i = 0; i < size; i++) {
            rows.add((Tuple) read(row));
        }
        return BagFactory.getInstance().newDefaultBag(rows);
    }

    private Map<String, Object> readMap(ResourceFieldSchema value) {
        Map<String, Object> map = new HashMap<>();
        while (bytes[buffer.position()] != '0') {
            map.put((String) read(null), read(value));
        }
        buffer.get();
        return map;
    }

    private static ResourceFieldSchema inner(ResourceFieldSchema field, int index) {
        ResourceFieldSchema[] fields = Schemas.inside(field);
        return index < fields.length ? fields[index] : null;
    }

    /** Steps over this many bytes, and says where they start. */
    private int skip(int length) {
        int start = buffer.position();
        ((java.nio.Buffer) buffer).position(start + length);  // Java 8 has no ByteBuffer.position(int)
        return start;
    }
}
