package org.pigkit;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Collections;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.io.compress.GzipCodec;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.ReflectionUtils;
import org.apache.pig.ResourceSchema;
import org.apache.pig.StoreFunc;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.util.UDFContext;
import org.pigkit.streams.RowWriter;
import org.pigkit.worker.StreamCall;
import org.pigkit.worker.Worker;

/** {@code STORE rows INTO 'path' USING org.pigkit.Storer('file.py', ...)} runs a Python `@storer`. */
public class Storer extends StoreFunc {
    private final StreamCall call;
    private String signature;
    private RowWriter writer;

    public Storer() {
        this(new String[0]);
    }

    public Storer(String... arguments) {
        call = new StreamCall("storer", arguments);
    }

    private Properties settings() {
        return UDFContext.getUDFContext().getUDFProperties(Storer.class, new String[] {signature});
    }

    @Override
    public void setStoreFuncUDFContextSignature(String signature) {
        this.signature = signature;
    }

    @Override
    public void checkSchema(ResourceSchema schema) {
        settings().put("schema", Schemas.toPython(schema.getFields()));
    }

    @Override
    public void setStoreLocation(String location, Job job) throws IOException {
        FileOutputFormat.setOutputPath(job, new Path(location));
        if (!settings().containsKey("suffix")) {
            Map<?, ?> storer = call.describe(job.getConfiguration(), Collections.emptyMap(), worker -> { });
            settings().putAll((Map<?, ?>) storer.get("settings"));
        }
    }

    @Override
    public OutputFormat<?, ?> getOutputFormat() {
        return new FileOutputFormat<Void, Tuple>() {
            @Override
            public RecordWriter<Void, Tuple> getRecordWriter(TaskAttemptContext context) throws IOException {
                Configuration conf = context.getConfiguration();
                CompressionCodec codec = (Boolean) settings().get("compressible") ? codec(context) : null;
                String suffix = settings().getProperty("suffix") + (codec == null ? "" : codec.getDefaultExtension());
                Path part = getDefaultWorkFile(context, suffix);
                OutputStream out = part.getFileSystem(conf).create(part, false);
                Object schema = settings().getOrDefault("schema", Collections.emptyList());
                Worker worker = call.start(conf, Collections.singletonMap("schema", schema)).reportingTo(context);
                return new RowWriter(worker, codec == null ? out : codec.createOutputStream(out));
            }
        };
    }

    /** As with PigStorage, a location that ends in .gz or .bz2 asks for compression, and so do settings. */
    private static CompressionCodec codec(TaskAttemptContext context) {
        Configuration conf = context.getConfiguration();
        if (conf.getBoolean("output.compression.enabled", false)) {
            Class<? extends CompressionCodec> named =
                conf.getClass("output.compression.codec", GzipCodec.class, CompressionCodec.class);
            return ReflectionUtils.newInstance(named, conf);
        }
        return new CompressionCodecFactory(conf).getCodec(FileOutputFormat.getOutputPath(context));
    }

    @Override
    @SuppressWarnings("rawtypes")
    public void prepareToWrite(RecordWriter writer) {
        this.writer = (RowWriter) writer;
    }

    @Override
    public void putNext(Tuple row) throws IOException {
        writer.write(null, row);
    }
}
