package org.pigkit.streams;

import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.lib.input.CombineFileSplit;
import org.apache.pig.data.Tuple;
import org.pigkit.worker.Worker;

/** Takes the Feeder's place for a loader that seeks: it sends only what the worker asks for. */
final class FileServer implements Closeable {
    private final CombineFileSplit share;
    private final Configuration conf;
    private final byte[] buffer = new byte[256 << 10];
    private int index = -1;
    private FSDataInputStream in;

    FileServer(CombineFileSplit share, Configuration conf) {
        this.share = share;
        this.conf = conf;
    }

    float progress() {
        return Math.max(0, index) / (float) share.getNumPaths();
    }

    /** The frame just received asks for the next file, or holds an offset and a length in this one. */
    void answer(Worker worker) throws IOException {
        Tuple range = (Tuple) worker.value().read(null);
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
            worker.send(Worker.DONE, buffer, 0, 0);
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
            worker.send(Worker.DATA, buffer, 0, count);
        }
        worker.send(Worker.END, buffer, 0, 0);
    }

    @Override
    public void close() throws IOException {
        if (in != null) {
            in.close();
            in = null;
        }
    }
}
