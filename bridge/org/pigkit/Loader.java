package org.pigkit;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.lib.input.CombineFileSplit;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.pig.Expression.OpType;
import org.apache.pig.Expression;
import org.apache.pig.FileSplitComparable;
import org.apache.pig.LoadFunc;
import org.apache.pig.LoadMetadata;
import org.apache.pig.LoadPredicatePushdown;
import org.apache.pig.LoadPushDown;
import org.apache.pig.OrderedLoadFunc;
import org.apache.pig.ResourceSchema;
import org.apache.pig.ResourceStatistics;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.MergeJoinIndexer;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigSplit;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.util.UDFContext;
import org.pigkit.streams.LoadPlan;
import org.pigkit.streams.RowReader;
import org.pigkit.streams.Splits;
import org.pigkit.worker.StreamCall;

/** {@code LOAD 'path' USING org.pigkit.Loader('file.py', 'name=value', ...)} runs a Python `@loader`. */
public class Loader extends LoadFunc implements LoadMetadata, LoadPushDown, LoadPredicatePushdown, OrderedLoadFunc {
    private final StreamCall call;
    private LoadPlan plan;
    private RowReader reader;

    public Loader() {
        this(new String[0]);
    }

    public Loader(String... arguments) {
        call = new StreamCall("loader", arguments);
    }

    @Override
    public void setUDFContextSignature(String signature) {
        plan = signature == null ? null : new LoadPlan(call, getClass(), signature);
    }

    @Override
    public ResourceSchema getSchema(String location, Job job) throws IOException {
        return plan.make(location, job.getConfiguration());
    }

    @Override
    public void setLocation(String location, Job job) throws IOException {
        if (plan != null) {
            plan.takeFilter(job.getConfiguration());
        }
        // Nothing but the caller shows that a LOAD is the right side of a merge join.
        String caller = new Throwable().getStackTrace()[1].getClassName();
        if (caller.equals(MergeJoinIndexer.class.getName())) {
            plan.fileAsRightOfMergeJoin(location);
        } else if (plan == null && (plan = LoadPlan.rightOfMergeJoin(call, location)) != null) {
            // The join's task passes no signature, and none of the script's settings.
            for (Map.Entry<String, String> setting : UDFContext.getUDFContext().getJobConf()) {
                job.getConfiguration().set(setting.getKey(), setting.getValue());
            }
        }
        FileInputFormat.setInputPaths(job, location);
    }

    @Override
    public WritableComparable<?> getSplitComparable(InputSplit split) {
        CombineFileSplit share = (CombineFileSplit) split;
        return new FileSplitComparable(share.getPath(0).toString(), share.getOffset(0));
    }

    @Override
    public InputFormat<?, ?> getInputFormat() {
        return new Splits(plan);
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
        plan.choose(required.getFields().stream().mapToInt(RequiredField::getIndex).toArray());
        return new RequiredFieldResponse(true);
    }

    /** Pig asks this of a LOAD that a FILTER follows. The plan reads that FILTER for itself, so no field is named. */
    @Override
    public List<String> getPredicateFields(String location, Job job) {
        plan.expectFilter();
        return null;
    }

    @Override
    public List<OpType> getSupportedExpressionTypes() {
        return null;
    }

    @Override
    public void setPushdownPredicate(Expression predicate) {}

    // For a partition key, Pig would drop its own FILTER, and every comparison here would have to be exact.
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
