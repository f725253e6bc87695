package org.pigkit.streams;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.mapreduce.lib.input.CombineFileSplit;
import org.apache.hadoop.util.Progressable;
import org.apache.pig.data.DataByteArray;
import org.pigkit.worker.Worker;

/** Sends a task's files to its worker, on a thread of its own. */
final class Feeder implements Runnable {
    private static final int HEAD = 64 << 10;

    private final Worker worker;
    private final CombineFileSplit share;
    private final Configuration conf;
    private final Progressable task;
    private final byte[] buffer = new byte[256 << 10];
    private volatile long bytesSent;
    private boolean isSending;

    Feeder(Worker worker, CombineFileSplit share, Configuration conf, Progressable task) {
        this.worker = worker;
        this.share = share;
        this.conf = conf;
        this.task = task;
    }

    float progress() {
        return Math.min(1, bytesSent / (float) share.getLength());
    }

    @Override
    public void run() {
        Path file = null;
        try {
            CompressionCodecFactory codecs = new CompressionCodecFactory(conf);
            for (int i = 0; i < share.getNumPaths(); i++) {
                file = share.getPath(i);
                long start = share.getOffset(i), length = share.getLength(i), sentBefore = bytesSent;
                CompressionCodec codec = InputFiles.isPacked(file) ? null : codecs.getCodec(file);
                try (FSDataInputStream in = InputFiles.open(file, conf)) {
                    if (codec == null) {
                        feedLines(file, in, start, start + length);
                    } else {
                        feedDecompressed(file, in, codec);
                    }
                }
                bytesSent = sentBefore + length;
            }
            send(Worker.DONE, 0);
        } catch (Throwable e) {
            if (!isSending) {  // a broken pipe is no fault of the file, and the worker's own error is reported
                worker.abort(new IOException("cannot read " + file + ": " + e.getMessage(), e));
            }
        }
    }

    /** Sends each line that starts at `start` or later, and before `end`. For a whole file, that is every byte. */
    private void feedLines(Path file, FSDataInputStream in, long start, long end) throws IOException {
        int count = IOUtils.read(in, buffer, 0, HEAD);
        // A loader may ask for the file's head, which this split may not hold.
        DataByteArray head = start > 0 || end < count ? new DataByteArray(buffer, 0, count) : null;
        if (start > 0) {
            if ((start = firstLineStart(in, start, end)) >= end) {
                return;
            }
            in.seek(start);
            count = IOUtils.read(in, buffer);
        }
        announce(file, start, head);
        for (long position = start; count > 0; ) {
            int last = indexOfLineFeed((int) Math.min(count, Math.max(0, end - 1 - position)), count);
            send(Worker.DATA, last < 0 ? count : last + 1);
            position += count;
            bytesSent += count;
            count = last < 0 ? IOUtils.read(in, buffer) : 0;
        }
        send(Worker.END, 0);
    }

    /** The offset of the first line that starts at `start` or later, or `end` if none starts before that. */
    private long firstLineStart(FSDataInputStream in, long start, long end) throws IOException {
        in.seek(start - 1);
        for (long position = start - 1; position < end; position += HEAD) {
            int found = indexOfLineFeed(0, IOUtils.read(in, buffer, 0, HEAD));
            if (found >= 0) {
                return position + found + 1;
            }
        }
        return end;
    }

    private void feedDecompressed(Path file, FSDataInputStream raw, CompressionCodec codec) throws IOException {
        announce(file, 0, null);
        try (InputStream in = codec.createInputStream(raw)) {
            for (int count; (count = IOUtils.read(in, buffer)) > 0; ) {
                send(Worker.DATA, count);
            }
        }
        send(Worker.END, 0);
    }

    private void announce(Path file, long start, DataByteArray head) throws IOException {
        isSending = true;
        worker.send(Worker.FILE, Arrays.asList(InputFiles.nameOf(file), start, head));
        isSending = false;
    }

    private void send(byte kind, int count) throws IOException {
        isSending = true;
        worker.send(kind, buffer, count);
        if (kind == Worker.DONE) {
            worker.flush();
        }
        isSending = false;
        task.progress();
    }

    private int indexOfLineFeed(int from, int to) {
        for (int i = from; i < to; i++) {
            if (buffer[i] == '\n') {
                return i;
            }
        }
        return -1;
    }
}
