package org.pigkit.engine;

import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.lib.output.NullOutputFormat;
import org.apache.pig.StoreFunc;
import org.apache.pig.data.Tuple;

/** A storer that writes nothing, for the run that measures coverage. */
public class Discard extends StoreFunc {
    @Override
    public OutputFormat getOutputFormat() {
        return new NullOutputFormat<>();
    }

    @Override
    public void setStoreLocation(String location, Job job) {}

    @Override
    public void prepareToWrite(RecordWriter writer) {}

    @Override
    public void putNext(Tuple row) {}
}
