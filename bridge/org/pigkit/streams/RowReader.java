package org.pigkit.streams;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.CombineFileSplit;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.pigkit.worker.Unmarshaller;
import org.pigkit.worker.Worker;

/** Turns the batches of columns that a loader's worker sends into rows. */
public final class RowReader extends RecordReader<Void, Tuple> {
    private static final TupleFactory TUPLES = TupleFactory.getInstance();

    private final LoadPlan plan;
    private final ResourceFieldSchema[] fields;
    /** For each column, the entries that its coded batches refer to. */
    private final List<List<Object>> tables = new ArrayList<>();
    private final Object[][] columns;
    private Worker worker;
    private FileServer server;
    private int rowCount;
    private int row;
    private boolean isDone;

    public RowReader(LoadPlan plan) {
        this.plan = plan;
        fields = plan.chosen();
        columns = new Object[fields.length][];
        while (tables.size() < fields.length) {
            tables.add(new ArrayList<>());
        }
    }

    @Override
    public void initialize(InputSplit split, TaskAttemptContext context) throws IOException {
        worker = plan.startWorker(context.getConfiguration()).reportingTo(context);
        server = new FileServer(entersDotFolders -> (CombineFileSplit) split, context.getConfiguration(), context);
    }

    @Override
    public boolean nextKeyValue() throws IOException {
        row++;
        while (row >= rowCount && !isDone) {
            receive();
        }
        return !isDone;
    }

    @Override
    public Void getCurrentKey() {
        return null;
    }

    @Override
    public Tuple getCurrentValue() {
        List<Object> values = new ArrayList<>(columns.length);
        for (Object[] column : columns) {
            values.add(column[row]);
        }
        return TUPLES.newTupleNoCopy(values);
    }

    @Override
    public float getProgress() {
        return server == null ? 0 : server.progress();
    }

    @Override
    public void close() throws IOException {
        if (worker != null) {
            worker.close();
            server.close();
        }
    }

    /** Pig never closes the reader of a DUMP that a LIMIT cuts short, or of a merge join's right side. */
    @Override
    @SuppressWarnings({"deprecation", "removal"})
    protected void finalize() throws IOException {
        close();
    }

    private void receive() throws IOException {
        byte kind = worker.receive();
        Unmarshaller frame = worker.value();
        if (kind == Worker.VALUE) {
            rowCount = frame.enterBatch();
            row = 0;
            for (int i = 0; i < columns.length; i++) {
                columns[i] = frame.readColumn(fields[i], rowCount, tables.get(i));
            }
        } else if (kind == Worker.FILE) {
            server.sendTo(worker);
        } else {
            isDone = true;
        }
    }
}
