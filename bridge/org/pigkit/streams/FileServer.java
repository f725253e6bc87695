package org.pigkit.streams;

import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.lib.input.CombineFileSplit;
import org.apache.hadoop.util.Progressable;
import org.apache.pig.data.Tuple;
import org.pigkit.worker.StreamCall;
import org.pigkit.worker.Worker;

/** Answers a worker's requests for its files. pigkit/worker/loading.py has the protocol. */
final class FileServer implements StreamCall.InputSender, Closeable {
    private final Listing listing;
    private final Configuration conf;
    private final Progressable task;
    private final byte[] buffer = new byte[256 << 10];
    private CombineFileSplit share;
    private Feeder feeder;
    private int index = -1;
    private FSDataInputStream in;

    interface Listing {
        CombineFileSplit files(boolean entersDotFolders) throws IOException;
    }

    FileServer(Listing listing, Configuration conf, Progressable task) {
        this.listing = listing;
        this.conf = conf;
        this.task = task;
    }

    float progress() {
        return feeder != null ? feeder.progress() : index < 0 ? 0 : index / (float) share.getNumPaths();
    }

    @Override
    public void sendTo(Worker worker) throws IOException {
        Tuple request = (Tuple) worker.value().read(null);
        if (share != null) {
            answer(worker, request);
            return;
        }
        boolean entersDotFolders = (Boolean) request.get(0), seeks = (Boolean) request.get(1);
        share = listing.files(entersDotFolders);
        if (!seeks) {
            Worker.inBackground("feeder", feeder = new Feeder(worker, share, conf, task));
        }
    }

    /** `range` holds an offset and a length in the open file, or is null to ask for the next file. */
    private void answer(Worker worker, Tuple range) {
        try {
            if (range == null) {
                announceNext(worker);
            } else {
                send(worker, ((Number) range.get(0)).longValue(), ((Number) range.get(1)).longValue());
            }
            worker.flush();
        } catch (IOException e) {
            Path file = share.getPath(Math.min(index, share.getNumPaths() - 1));
            worker.abort(new IOException("cannot read " + file + ": " + e.getMessage(), e));
        }
    }

    private void announceNext(Worker worker) throws IOException {
        close();
        if (++index == share.getNumPaths()) {
            worker.send(Worker.DONE, buffer, 0);
            return;
        }
        Path file = share.getPath(index);
        in = InputFiles.open(file, conf);
        long start = share.getOffset(index);
        long size = file.getFileSystem(conf).getFileStatus(file).getLen();
        worker.send(Worker.FILE, Arrays.asList(InputFiles.nameOf(file), start, start + share.getLength(index), size));
    }

    private void send(Worker worker, long offset, long length) throws IOException {
        in.seek(offset);
        for (long left = length; left > 0; left -= buffer.length) {
            int count = (int) Math.min(left, buffer.length);
            in.readFully(buffer, 0, count);
            worker.send(Worker.DATA, buffer, count);
        }
        worker.send(Worker.END, buffer, 0);
    }

    @Override
    public void close() throws IOException {
        if (in != null) {
            in.close();
            in = null;
        }
    }
}
