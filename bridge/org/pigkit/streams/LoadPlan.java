package org.pigkit.streams;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.pig.Expression;
import org.apache.pig.LoadFunc;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.ResourceSchema;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.util.UDFContext;
import org.apache.pig.impl.util.Utils;
import org.pigkit.Schemas;
import org.pigkit.worker.StreamCall;
import org.pigkit.worker.Worker;

/** What is decided about one LOAD while Pig plans the job. It reaches the tasks in the UDFContext. */
@SuppressWarnings("unchecked")
public final class LoadPlan {
    private final StreamCall call;
    private final String signature;
    private final Supplier<Properties> lookUp;
    // Only a partition filter needs these two. There may be many folders, so they go to the tasks only with one.
    private final Map<String, String> ownNames = new HashMap<>();
    private Object folderValues = new HashMap<>();

    /** Pig keeps for each Tez vertex the properties that are filed under its LOAD's class and signature. */
    public LoadPlan(StreamCall call, Class<?> loadFunc, String signature) {
        this(call, signature, () -> UDFContext.getUDFContext().getUDFProperties(loadFunc, new String[] {signature}));
    }

    private LoadPlan(StreamCall call, String signature, Supplier<Properties> lookUp) {
        this.call = call;
        this.signature = signature;
        this.lookUp = lookUp;
    }

    /** Looked up on each use, because a task gives the signature before it restores the UDFContext. */
    private Properties settings() {
        return lookUp.get();
    }

    /** Asks Python what the LOAD gives. pigkit/worker/loading.py is the other end. */
    public ResourceSchema make(String location, Configuration conf) throws IOException {
        Schema asClause = Utils.getScriptSchema(signature, conf);
        List<Path> patterns =
            Arrays.stream(LoadFunc.getPathStrings(location)).map(Path::new).collect(Collectors.toList());
        Map<String, Object> job = new HashMap<>();
        job.put("location", location);
        job.put("declared", asClause == null ? null : Schemas.text(asClause));
        job.put("partition_folders", InputFiles.partitionFolders(patterns, conf));
        Map<?, ?> loader;
        try (Preview preview = new Preview(patterns, conf)) {
            loader = call.describe(conf, job, preview);
        }

        ResourceFieldSchema[] fields = (Boolean) loader.get("uses_as_clause")
            ? new ResourceSchema(asClause).getFields() : Schemas.fromPython(loader.get("fields"));
        for (int i = 0; i < fields.length; i++) {
            boolean isRenamed = asClause != null && i < asClause.size();
            ownNames.put(isRenamed ? asClause.getField(i).alias : fields[i].getName(), fields[i].getName());
        }
        folderValues = loader.get("folder_values");
        settings().clear();
        settings().putAll((Map<?, ?>) loader.get("settings"));
        settings().put("fields", fields);
        settings().put("chosen", fields);
        mergeJoins(call, location).clear();  // Pig is parsing the script again, so earlier jobs are over
        return Schemas.of(fields);
    }

    public void choose(int[] indexes) {
        ResourceFieldSchema[] fields = (ResourceFieldSchema[]) settings().get("fields");
        settings().put("chosen", Arrays.stream(indexes).mapToObj(i -> fields[i]).toArray(ResourceFieldSchema[]::new));
    }

    ResourceFieldSchema[] chosen() {
        return (ResourceFieldSchema[]) settings().get("chosen");
    }

    public List<String> partitionNames() {
        String names = settings().getProperty("partitions");
        return names.isEmpty() ? new ArrayList<>() : Arrays.asList(names.split(","));
    }

    public void setFilter(Expression filter) {
        settings().put("filter", PartitionFilter.encode(filter, ownNames, false));
        settings().put("folder_values", folderValues);
    }

    /** Null where no FILTER tests a partition column. */
    PartitionFilter filter() {
        return !settings().containsKey("filter") ? null : new PartitionFilter(
            (List<?>) settings().get("filter"), (Map<String, Map<String, Object>>) settings().get("folder_values"));
    }

    /** Pig reads the right side of a merge join with no signature, so its plan is also filed by location. */
    public void fileAsRightOfMergeJoin(String location) throws IOException {
        settings().put("is_right_of_merge_join", true);
        LoadPlan other = rightOfMergeJoin(call, location);
        if (other != null && !other.rowsRead().equals(rowsRead())) {
            throw new IOException("two merge joins need different columns or partitions of " + location
                + ", and Pig does not tell their loaders apart. Put `exec;` between the joins' STOREs");
        }
        mergeJoins(call, location).put("settings", settings());
    }

    public static LoadPlan rightOfMergeJoin(StreamCall call, String location) {
        Properties settings = (Properties) mergeJoins(call, location).get("settings");
        return settings == null ? null : new LoadPlan(call, null, () -> settings);
    }

    private static Properties mergeJoins(StreamCall call, String location) {
        return UDFContext.getUDFContext().getUDFProperties(LoadPlan.class, new String[] {call.toString(), location});
    }

    private List<?> rowsRead() {
        return Arrays.asList(settings().get("declared"), Schemas.text(chosen()), settings().get("filter"));
    }

    boolean isRightOfMergeJoin() {
        return settings().containsKey("is_right_of_merge_join");
    }

    boolean splits() {
        return (Boolean) settings().get("splits");
    }

    /** A file whose text starts with this is not split. Empty if the loader has no such rule. */
    String wholeIfStartsWith() {
        return settings().getProperty("whole_if_starts_with");
    }

    boolean seeks() {
        return (Boolean) settings().get("seeks");
    }

    boolean entersDotFolders() {
        return (Boolean) settings().get("dot_folders");
    }

    boolean limitsSkipping() {
        return (Boolean) settings().get("limits_skipping");
    }

    Worker startWorker(Configuration conf) throws IOException {
        Map<String, Object> job = new HashMap<>();
        job.put("declared", settings().get("declared"));
        job.put("inferred", settings().get("inferred"));
        job.put("chosen", Schemas.text(chosen()));
        job.put("partitions", partitionNames());
        return call.start(conf, job);
    }
}
