package org.pigkit.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;
import org.joda.time.DateTime;

/** Writes Pig's values and batches, which pigkit/worker/batch.py describes. */
public final class Marshaller {
    private static final int MOST_BYTES = Integer.MAX_VALUE - 16;
    private static final int DIGIT = (1 << Unmarshaller.DIGIT_BITS) - 1;

    private final Batch.Style style;
    private ByteBuffer buffer = ByteBuffer.allocate(128).order(ByteOrder.LITTLE_ENDIAN);
    /** Whether Python must look through the values for datetimes and decimals. */
    boolean hasStandIns;

    public Marshaller() {
        this(Batch.Style.BYTES);
    }

    Marshaller(Batch.Style style) {
        this.style = style;
    }

    int size() {
        return buffer.position();
    }

    byte[] bytes() {
        return buffer.array();
    }

    /** Starts a tuple, whose values are written next. */
    public Marshaller tuple(int size) {
        put('(', 0).putInt(size);
        return this;
    }

    public Marshaller write(Object given) {
        Object value = style.apply(given);
        if (value == null) {
            put('N', 0);
        } else if (value instanceof String) {
            putBytes('u', ((String) value).getBytes(UTF_8));
        } else if (value instanceof Integer) {
            put('i', 0).putInt((Integer) value);
        } else if (value instanceof Long) {
            putLong((Long) value);
        } else if (value instanceof Double) {
            put('g', 0).putDouble((Double) value);
        } else if (value instanceof Boolean) {
            put((Boolean) value ? 'T' : 'F', 0);
        } else if (value instanceof Tuple) {
            tuple(((Tuple) value).size());
            ((Tuple) value).getAll().forEach(this::write);
        } else if (value instanceof DataByteArray) {
            putBytes('s', Batch.Style.bytesOf((DataByteArray) value));
        } else if (value instanceof Iterable) {
            putList((Iterable<?>) value);
        } else if (value instanceof Map) {
            put('{', 0);
            ((Map<?, ?>) value).forEach((key, item) -> write(String.valueOf(key)).write(item));
            put('0', 0);
        } else if (value instanceof DateTime) {
            DateTime time = (DateTime) value;
            put('y', 0).putDouble(time.getMillis()).putDouble(time.getZone().getOffset(time));
            hasStandIns = true;
        } else if (value instanceof BigDecimal) {
            put('>', 0).putInt(1);
            write(value.toString());
            hasStandIns = true;
        } else if (value instanceof BigInteger) {
            putDigits((BigInteger) value);
        } else if (value instanceof byte[]) {
            putBytes('s', (byte[]) value);
        } else if (value instanceof Batch) {
            ((Batch) value).writeTo(this);
        } else {
            throw new IllegalArgumentException("a " + value.getClass().getName() + " is not a Pig value");
        }
        return this;
    }

    /** Writes a list whose values another Marshaller holds. */
    void list(int size, Marshaller values) {
        put('[', values.size()).putInt(size).put(values.bytes(), 0, values.size());
    }

    /** Writes numbers of one class as bytes, in the order of this machine. */
    void array(Collection<Object> numbers, int bytesEach) {
        int length = numbers.size() * bytesEach;
        put('s', length).putInt(length).order(ByteOrder.nativeOrder());
        for (Object number : numbers) {
            if (number instanceof Double) {
                buffer.putDouble((Double) number);
            } else if (number instanceof Integer) {
                buffer.putInt((Integer) number);
            } else {
                buffer.putLong((Long) number);
            }
        }
        buffer.order(ByteOrder.LITTLE_ENDIAN);
    }

    /** A bag from a reducer may not know its size, so that is filled in afterwards. */
    private void putList(Iterable<?> items) {
        int start = put('[', 0).position(), count = 0;
        buffer.putInt(0);
        for (Object item : items) {
            write(item);
            count++;
        }
        buffer.putInt(start, count);
    }

    private void putLong(long number) {
        if (number == (int) number) {
            put('i', 0).putInt((int) number);
            return;
        }
        long magnitude = Math.abs(number);  // as an unsigned number, this is right for Long.MIN_VALUE too
        int digits = digitsFor(Long.SIZE - Long.numberOfLeadingZeros(magnitude));
        put('l', 0).putInt(number < 0 ? -digits : digits);
        for (; magnitude != 0; magnitude >>>= Unmarshaller.DIGIT_BITS) {
            buffer.putShort((short) (magnitude & DIGIT));
        }
    }

    private void putDigits(BigInteger number) {
        BigInteger magnitude = number.abs();
        int digits = digitsFor(magnitude.bitLength());
        put('l', 2 * digits).putInt(digits * number.signum());
        for (int i = 0; i < digits; i++) {
            buffer.putShort((short) (magnitude.shiftRight(i * Unmarshaller.DIGIT_BITS).intValue() & DIGIT));
        }
    }

    private static int digitsFor(int bits) {
        return (bits + Unmarshaller.DIGIT_BITS - 1) / Unmarshaller.DIGIT_BITS;
    }

    private void putBytes(char tag, byte[] bytes) {
        put(tag, bytes.length).putInt(bytes.length).put(bytes);
    }

    /** Writes a tag, and makes room for any fixed-size value and `length` more bytes. */
    private ByteBuffer put(char tag, int length) {
        if (buffer.remaining() - 32 < length) {
            long needed = size() + 32L + length;
            if (needed > MOST_BYTES) {
                throw new IllegalArgumentException("a row is larger than 2 GB");
            }
            byte[] larger = Arrays.copyOf(buffer.array(), (int) Math.min(2 * needed, MOST_BYTES));
            buffer = ByteBuffer.wrap(larger, size(), larger.length - size()).order(ByteOrder.LITTLE_ENDIAN);
        }
        return buffer.put((byte) tag);
    }
}
