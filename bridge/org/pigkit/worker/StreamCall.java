package org.pigkit.worker;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/** The arguments of a Loader or Storer: a Python file, perhaps a function's name, and options. */
public final class StreamCall {
    private final String file;
    private final String role;
    private final List<String> arguments;

    public StreamCall(String role, String[] arguments) {
        this.role = role;
        this.file = arguments.length == 0 ? null : arguments[0];
        this.arguments = Arrays.asList(arguments);
    }

    /** Sends input to a worker that has asked for it. */
    public interface InputSender {
        void sendTo(Worker worker) throws IOException;
    }

    /** Has Python check the call while Pig plans the job, and gives what it says of the function. */
    public Map<?, ?> describe(Configuration conf, Map<String, Object> details, InputSender input) throws IOException {
        try (Worker worker = start(true, conf, details)) {
            while (worker.receive() == Worker.FILE) {
                input.sendTo(worker);
            }
            Map<?, ?> description = (Map<?, ?>) worker.value().read(null);
            worker.receive();
            PythonFile.find(file).ship(description);
            return description;
        }
    }

    @Override
    public String toString() {
        return role + arguments;
    }

    public Worker start(Configuration conf, Map<String, Object> details) throws IOException {
        return start(false, conf, details);
    }

    private Worker start(boolean isPlanning, Configuration conf, Map<String, Object> details) throws IOException {
        if (file == null) {
            throw new IOException("name the " + role + "'s Python file, as in ('loaders/jsonl.py')");
        }
        PythonFile found = PythonFile.find(file);
        Map<String, Object> job = found.question(role);
        job.putAll(details);
        job.putIfAbsent("task", (isPlanning ? "describe " : "run ") + role);
        job.put("packages", Packages.folder(isPlanning));
        if (!isPlanning) {
            job.put("data_files", found.dataFiles());
        }
        job.put("arguments", arguments.subList(1, arguments.size()));
        return new Worker(file, Interpreter.command(isPlanning, conf), job);
    }
}
