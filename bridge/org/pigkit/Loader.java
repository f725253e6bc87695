package org.pigkit;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.pig.Expression;
import org.apache.pig.LoadFunc;
import org.apache.pig.LoadMetadata;
import org.apache.pig.LoadPredicatePushdown;
import org.apache.pig.LoadPushDown;
import org.apache.pig.ResourceSchema;
import org.apache.pig.ResourceStatistics;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigSplit;
import org.apache.pig.data.Tuple;
import org.pigkit.streams.LoadPlan;
import org.pigkit.streams.Partitions;
import org.pigkit.streams.RowReader;
import org.pigkit.streams.Splits;
import org.pigkit.worker.StreamCall;

/** {@code LOAD 'path' USING org.pigkit.Loader('file.py', 'name=value', ...)} runs a Python `@loader`. */
public class Loader extends LoadFunc implements LoadMetadata, LoadPushDown, LoadPredicatePushdown {
    private final StreamCall call;
    private String signature;
    private RowReader reader;

    public Loader() {
        this(new String[0]);
    }

    public Loader(String... arguments) {
        call = new StreamCall("loader", arguments);
    }

    private LoadPlan plan() {
        return new LoadPlan(call, signature);
    }

    @Override
    public void setUDFContextSignature(String signature) {
        this.signature = signature;
    }

    @Override
    public ResourceSchema getSchema(String location, Job job) throws IOException {
        return plan().make(location, job.getConfiguration());
    }

    @Override
    public void setLocation(String location, Job job) throws IOException {
        FileInputFormat.setInputPaths(job, location);
    }

    @Override
    public InputFormat<?, ?> getInputFormat() {
        return new Splits(plan());
    }

    @Override
    @SuppressWarnings("rawtypes")
    public void prepareToRead(RecordReader reader, PigSplit split) {
        this.reader = (RowReader) reader;
    }

    @Override
    public Tuple getNext() throws IOException {
        return reader.nextKeyValue() ? reader.getCurrentValue() : null;
    }

    @Override
    public List<OperatorSet> getFeatures() {
        return Collections.singletonList(OperatorSet.PROJECTION);
    }

    @Override
    public RequiredFieldResponse pushProjection(RequiredFieldList required) {
        if (required == null || required.getFields() == null) {
            return new RequiredFieldResponse(false);
        }
        plan().choose(required.getFields().stream().mapToInt(RequiredField::getIndex).toArray());
        return new RequiredFieldResponse(true);
    }

    // Partitions go by way of predicates: with a partition filter, Pig would drop its own FILTER, and
    // every comparison here would have to be exact.
    @Override
    public List<String> getPredicateFields(String location, Job job) {
        return new ArrayList<>(plan().partitions().keySet());
    }

    @Override
    public List<Expression.OpType> getSupportedExpressionTypes() {
        return Partitions.OPERATORS;
    }

    @Override
    public void setPushdownPredicate(Expression predicate) {
        plan().setFilter(Partitions.encode(predicate));
    }

    @Override
    public String[] getPartitionKeys(String location, Job job) {
        return null;
    }

    @Override
    public void setPartitionFilter(Expression filter) {}

    @Override
    public ResourceStatistics getStatistics(String location, Job job) {
        return null;
    }
}
