package org.pigkit.engine;

import java.io.IOException;
import org.apache.hadoop.mapreduce.Job;
import org.apache.pig.CollectableLoadFunc;
import org.apache.pig.LoadCaster;
import org.apache.pig.ResourceSchema;
import org.apache.pig.builtin.BinStorage;
import org.apache.pig.builtin.Utf8StorageConverter;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.util.ObjectSerializer;

/**
 * Loads the rows that stand in for an alias.
 *
 * <p>The loader reports the schema itself, because an AS clause cannot declare a field called "group".
 */
public class GivenRows extends BinStorage implements CollectableLoadFunc {
    private final String serializedSchema;

    public GivenRows(String serializedSchema) {
        this.serializedSchema = serializedSchema;
    }

    @Override
    public ResourceSchema getSchema(String location, Job job) throws IOException {
        Schema schema = (Schema) ObjectSerializer.deserialize(serializedSchema);
        return schema == null ? null : new ResourceSchema(schema);
    }

    /** Untyped fields are text, as they are from PigStorage. */
    @Override
    public LoadCaster getLoadCaster() {
        return new Utf8StorageConverter();
    }

    @Override
    public void ensureAllKeyInstancesInSameSplit() {
        // The rows are one small file.
    }
}
