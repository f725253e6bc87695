package org.pigkit.engine;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.pig.StoreResources;
import org.apache.pig.builtin.PigStorage;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;

/** Stores each row as a batch of its own on a line of Base64, so that a job can compare exact rows as text. */
public class LineStorer extends PigStorage implements StoreResources {
    @Override
    public void putNext(Tuple row) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        RecordWriter<Object, Tuple> batch = BatchStorer.writer(
                Thread.currentThread().getContextClassLoader(), new DataOutputStream(bytes), 1, "FOR_STORERS");
        try {
            batch.write(null, row);
            batch.close(null);
        } catch (InterruptedException error) {
            throw new IOException(error);
        }
        super.putNext(TupleFactory.getInstance().newTuple(Base64.getEncoder().encodeToString(bytes.toByteArray())));
    }

    /** The tasks need pigkit.jar. */
    @Override
    public List<String> getShipFiles() {
        return Collections.singletonList(System.getProperty("python.path"));
    }
}
