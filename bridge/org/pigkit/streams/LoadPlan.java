package org.pigkit.streams;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.pig.LoadFunc;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.ResourceSchema;
import org.apache.pig.data.Tuple;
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
    private Set<String> folders;  // kept from `make`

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
        job.put("as_clause", Schemas.toPython(asClause));
        job.put("patterns", patterns.stream().map(each -> each.toUri().getPath()).collect(Collectors.toList()));
        job.put("partition_folders", folders = InputFiles.partitionFolders(patterns, conf));
        Map<?, ?> loader;
        try (FileServer preview = new FileServer(dots -> InputFiles.whole(patterns, conf, dots), conf, () -> { })) {
            loader = call.describe(conf, job, preview);
        }

        ResourceFieldSchema[] fields = (Boolean) loader.get("uses_as_clause")
            ? new ResourceSchema(asClause).getFields() : Schemas.fromPython(loader.get("fields"));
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

    public void expectFilter() {
        if (is("seeking") || hasPartitions()) {
            settings().put("expecting_filter", new ArrayList<>(folders));
        }
    }

    private boolean hasPartitions() {
        return !((Map<?, ?>) forTasks().get("partitions")).isEmpty();
    }

    /** Once Pig's plan is final, asks Python which folders hold no row that can pass. Pig still filters the rest. */
    public void takeFilter(Configuration conf) throws IOException {
        Object partitionFolders = settings().remove("expecting_filter");
        if (partitionFolders == null) {
            return;
        }
        List<Object> filter = Filters.after(signature, chosenNames());
        settings().put("filter", filter);
        if (hasPartitions()) {
            Map<String, Object> job = new HashMap<>(forTasks());
            job.put("task", "filter_partitions loader");
            job.put("filter", filter);
            job.put("partition_folders", partitionFolders);
            List<Object> failing = ((Tuple) call.describe(conf, job, worker -> { }).get("failing")).getAll();
            settings().put("filtered_out",
                failing.stream().map(folder -> InputFiles.partitionOf((String) folder)).collect(Collectors.toSet()));
        }
    }

    boolean isFilteredOut(Path file) {
        Set<?> failing = (Set<?>) settings().getOrDefault("filtered_out", Collections.emptySet());
        return !failing.isEmpty() && failing.contains(InputFiles.partitionOf(file.getParent().toUri().getPath()));
    }

    /** Pig reads the right side of a merge join with no signature, so its plan is also filed by location. */
    public void fileAsRightOfMergeJoin(String location) throws IOException {
        settings().put("right_of_merge_join", true);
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
        return Arrays.asList(forTasks(), chosenNames(), settings().get("filtered_out"));
    }

    private List<String> chosenNames() {
        return Arrays.stream(chosen()).map(ResourceFieldSchema::getName).collect(Collectors.toList());
    }

    /** What Python decided while planning, and gets back in each task. */
    private Map<String, Object> forTasks() {
        return (Map<String, Object>) settings().get("for_tasks");
    }

    boolean is(String setting) {
        return Boolean.TRUE.equals(settings().get(setting));
    }

    boolean maySplit(Path file, Configuration conf) throws IOException {
        String start = settings().getProperty("whole_if_starts_with");
        return is("splitting") && (start.isEmpty() || !InputFiles.startsWith(file, start, conf));
    }

    Worker startWorker(Configuration conf) throws IOException {
        Map<String, Object> job = new HashMap<>(forTasks());
        job.put("chosen", chosenNames());
        // Pig's merge join fails on a right-hand split with no rows.
        job.put("filter", is("right_of_merge_join") ? null : settings().get("filter"));
        return call.start(conf, job);
    }
}
