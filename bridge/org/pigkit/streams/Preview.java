package org.pigkit.streams;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.lib.input.CombineFileSplit;
import org.apache.pig.data.Tuple;
import org.pigkit.worker.StreamCall;
import org.pigkit.worker.Worker;

/** Shows a LOAD's files to a loader that infers its schema. The worker ends when it has seen enough. */
final class Preview implements StreamCall.InputSender, Closeable {
    private final List<Path> patterns;
    private final Configuration conf;
    private FileServer server;

    Preview(List<Path> patterns, Configuration conf) {
        this.patterns = patterns;
        this.conf = conf;
    }

    /** The first request says whether the loader enters dot folders, and whether it seeks. */
    @Override
    public void sendTo(Worker worker) throws IOException {
        if (server != null) {
            server.answer(worker);
            return;
        }
        Tuple request = (Tuple) worker.value().read(null);
        CombineFileSplit files = wholeFiles((Boolean) request.get(0));
        if ((Boolean) request.get(1)) {
            server = new FileServer(files, conf);
        } else {
            Worker.inBackground("feeder", new Feeder(worker, files, conf, () -> { }));
        }
    }

    private CombineFileSplit wholeFiles(boolean entersDotFolders) throws IOException {
        List<Path> files = new ArrayList<>();
        for (Path pattern : patterns) {
            List<FileStatus> found = InputFiles.matching(pattern, conf, entersDotFolders);
            if (found != null) {
                found.forEach(file -> files.add(file.getPath()));
            }
        }
        long[] lengths = new long[files.size()];
        Arrays.fill(lengths, Long.MAX_VALUE);
        return new CombineFileSplit(files.toArray(new Path[0]), lengths);
    }

    @Override
    public void close() throws IOException {
        if (server != null) {
            server.close();
        }
    }
}
