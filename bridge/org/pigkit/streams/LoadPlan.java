package org.pigkit.streams;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.ResourceSchema;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.util.UDFContext;
import org.apache.pig.impl.util.Utils;
import org.pigkit.Loader;
import org.pigkit.Schemas;
import org.pigkit.worker.StreamCall;
import org.pigkit.worker.Worker;

/** What is decided about one LOAD while Pig plans the job. It reaches the tasks in the UDFContext. */
@SuppressWarnings("unchecked")
public final class LoadPlan {
    public final StreamCall call;
    private final String signature;
    private final Properties settings;

    public LoadPlan(StreamCall call, String signature) {
        this.call = call;
        this.signature = signature;
        settings = UDFContext.getUDFContext().getUDFProperties(Loader.class, new String[] {signature});
    }

    public ResourceSchema make(String location, Configuration conf) throws IOException {
        Schema asClause = Utils.getScriptSchema(signature, conf);
        ResourceFieldSchema[] declared = asClause == null ? null : new ResourceSchema(asClause).getFields();
        String declaredText = declared == null ? null : Schemas.text(declared);
        Map<?, ?> loader = call.describe(conf, Collections.singletonMap("declared", declaredText));
        boolean isDeclared = (Boolean) loader.get("is_declared");

        Map<String, ResourceFieldSchema> columns = new LinkedHashMap<>();
        for (ResourceFieldSchema field : isDeclared ? declared : Schemas.fromPython(loader.get("fields"))) {
            columns.put(field.getName(), field);
        }
        Map<String, Byte> folders = new LinkedHashMap<>();
        if (loader.get("partitions") == null) {
            folders = Partitions.discover(location, conf);
        } else {
            for (ResourceFieldSchema field : Schemas.fromPython(loader.get("partitions"))) {
                folders.put(field.getName(), field.getType());
            }
        }
        if (isDeclared) {
            folders.keySet().retainAll(columns.keySet());
            folders.replaceAll((name, type) -> columns.get(name).getType());
        } else if (declared != null && declared.length == columns.size()) {
            folders.clear();  // the AS clause leaves no room for them
        } else {
            folders.keySet().removeAll(columns.keySet());
            folders.forEach((name, type) -> columns.put(name, new ResourceFieldSchema().setName(name).setType(type)));
        }

        ResourceFieldSchema[] fields = columns.values().toArray(new ResourceFieldSchema[0]);
        settings.clear();
        settings.put("fields", fields);
        settings.put("chosen", fields);
        settings.put("partitions", folders);
        settings.put("declared", isDeclared ? declaredText : "");
        settings.put("splits", loader.get("splits"));
        settings.put("dot_folders", loader.get("dot_folders"));
        return Schemas.of(fields);
    }

    public void choose(int[] indexes) {
        ResourceFieldSchema[] fields = (ResourceFieldSchema[]) settings.get("fields");
        settings.put("chosen", Arrays.stream(indexes).mapToObj(i -> fields[i]).toArray(ResourceFieldSchema[]::new));
    }

    ResourceFieldSchema[] chosen() {
        return (ResourceFieldSchema[]) settings.get("chosen");
    }

    public Map<String, Byte> partitions() {
        return (Map<String, Byte>) settings.get("partitions");
    }

    public void setFilter(List<Object> filter) {
        settings.put("filter", filter);
    }

    public List<?> filter() {
        return (List<?>) settings.get("filter");
    }

    boolean isDeclared() {
        return !"".equals(settings.get("declared"));
    }

    boolean splits() {
        return (Boolean) settings.get("splits");
    }

    boolean entersDotFolders() {
        return (Boolean) settings.get("dot_folders");
    }

    Worker startWorker(Configuration conf) throws IOException {
        Map<String, Object> job = new LinkedHashMap<>();
        job.put("declared", settings.get("declared"));
        job.put("chosen", Schemas.text(chosen()));
        job.put("partitions", new ArrayList<>(partitions().keySet()));
        return call.start(conf, job);
    }
}
