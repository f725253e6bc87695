package org.pigkit;

import java.math.BigDecimal;
import java.util.Map;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.io.PigNullableWritable;
import org.joda.time.DateTime;

/**
 * Sends keys that Pig finds equal to one reducer: {@code GROUP rows BY key PARTITION BY org.pigkit.ByValue}.
 *
 * <p>Pig's own choice goes by Java's hash codes, which tell apart one instant in two time zones, 1.0 and 1.00,
 * and two orders of a bag. Its groups then depend on the number of reducers.
 */
public class ByValue extends Partitioner<PigNullableWritable, Writable> {
    @Override
    public int getPartition(PigNullableWritable key, Writable value, int reducers) {
        int hash = key.isNull() ? 0 : hash(key.getValueAsPigType());
        // Times are mostly whole seconds, so the low bits alone would leave reducers idle.
        return (int) (((hash * 0x9E3779B9) & 0xFFFFFFFFL) * reducers >>> 32);
    }

    private static int hash(Object value) {
        int hash = 0;
        if (value instanceof Tuple) {
            for (Object field : ((Tuple) value).getAll()) {
                hash = 31 * hash + hash(field);
            }
        } else if (value instanceof DataBag) {
            for (Tuple row : (DataBag) value) {
                hash += hash(row);
            }
        } else if (value instanceof Map) {
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                hash += hash(entry.getKey()) ^ hash(entry.getValue());
            }
        } else if (value instanceof DateTime) {
            hash = Long.hashCode(((DateTime) value).getMillis());
        } else if (value instanceof BigDecimal) {
            hash = ((BigDecimal) value).stripTrailingZeros().hashCode();
        } else if (value != null) {
            hash = value.hashCode();
        }
        return hash;
    }
}
