package org.pigkit.worker;

import java.io.DataOutputStream;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.pig.data.Tuple;

/** Writes rows to a file as batches, each after its length in bytes. Rows after the first `most` are dropped. */
public final class BatchWriter extends RecordWriter<Object, Tuple> {
    private static final long BATCH_BYTES = 1 << 19;

    private final DataOutputStream file;
    private long room;
    private final Batch.Style style;
    private Batch batch;

    public BatchWriter(DataOutputStream file, long most, String style) {
        this.file = file;
        this.room = most;
        this.style = Batch.Style.valueOf(style);
        this.batch = new Batch(this.style);
    }

    @Override
    public void write(Object key, Tuple row) throws IOException {
        if (room-- <= 0) {
            return;
        }
        List<Object> values = row.getAll();
        if (!batch.takes(values) || batch.bytes() > BATCH_BYTES) {
            flush();
        }
        batch.add(values);
    }

    @Override
    public void close(TaskAttemptContext task) throws IOException {
        if (batch.size() > 0) {
            flush();
        }
        file.close();
    }

    private void flush() throws IOException {
        Marshaller out = new Marshaller().write(batch);
        file.writeInt(out.size());
        file.write(out.bytes(), 0, out.size());
        batch = new Batch(style);
    }
}
