package org.pigkit.engine;

import java.io.DataOutputStream;
import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.pig.StoreFunc;
import org.apache.pig.data.Tuple;

/** Stores the rows that a run hands to Python, as the columns that Python 3 functions also receive. */
public class BatchStorer extends StoreFunc {
    /** Loads pigkit.jar. That is not on the class path, where it would hide a script's missing REGISTER. */
    public static volatile ClassLoader library;

    private final long most;
    private final String style;
    private RecordWriter<Object, Tuple> writer;

    /** Each task keeps `most` rows. `style` names a Batch.Style. */
    public BatchStorer(String most, String style) {
        this.style = style;
        this.most = Long.parseLong(most);
    }

    @Override
    public OutputFormat<Object, Tuple> getOutputFormat() {
        return new FileOutputFormat<Object, Tuple>() {
            @Override
            public RecordWriter<Object, Tuple> getRecordWriter(TaskAttemptContext task) throws IOException {
                Path file = getDefaultWorkFile(task, "");
                return writer(library, file.getFileSystem(task.getConfiguration()).create(file, false), most, style);
            }
        };
    }

    @SuppressWarnings("unchecked")
    static RecordWriter<Object, Tuple> writer(ClassLoader library, DataOutputStream file, long most, String style)
            throws IOException {
        try {
            return (RecordWriter<Object, Tuple>) library.loadClass("org.pigkit.worker.BatchWriter")
                    .getConstructor(DataOutputStream.class, long.class, String.class).newInstance(file, most, style);
        } catch (ReflectiveOperationException error) {
            throw new IOException(error);
        }
    }

    @Override
    public void setStoreLocation(String location, Job job) {
        FileOutputFormat.setOutputPath(job, new Path(location));
    }

    @Override
    @SuppressWarnings({"rawtypes", "unchecked"})
    public void prepareToWrite(RecordWriter writer) {
        this.writer = writer;
    }

    @Override
    public void putNext(Tuple row) throws IOException {
        try {
            writer.write(null, row);
        } catch (InterruptedException error) {
            throw new IOException(error);
        }
    }
}
