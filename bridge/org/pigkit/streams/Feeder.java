package org.pigkit.streams;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.BZip2Codec;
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

    /** The pipe to the worker broke. That is no fault of the file, and the worker's own error is reported. */
    private static final class WorkerGone extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private interface Sending {
        void run() throws IOException;
    }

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
                feed(file, codecs.getCodec(file), share.getOffset(i), share.getLength(i));
            }
            send(() -> {
                worker.send(Worker.DONE, buffer, 0, 0);
                worker.flush();
            });
        } catch (WorkerGone gone) {
            return;
        } catch (Throwable e) {
            worker.abort(new IOException("cannot read " + file + ": " + e.getMessage(), e));
        }
    }

    private void feed(Path file, CompressionCodec codec, long start, long length) throws IOException {
        long sentBefore = bytesSent;
        try (FSDataInputStream in = InputFiles.open(file, conf)) {
            // Hadoop's bzip2 can take a truncated file for a whole one, so that is left to Python.
            if (codec != null && !(codec instanceof BZip2Codec)) {
                announce(file, 0, null, true);
                feedDecompressed(in, codec, sentBefore);
            } else {
                feedLines(file, in, start, start + length);
            }
        }
        bytesSent = sentBefore + length;
    }

    /** Sends each line that starts at `start` or later, and before `end`. For a whole file, that is every byte. */
    private void feedLines(Path file, FSDataInputStream in, long start, long end) throws IOException {
        DataByteArray head = null;
        long position = start;
        if (start > 0) {
            head = new DataByteArray(buffer, 0, fill(in, HEAD));
            in.seek(--position);
            for (int found = -1, count; found < 0; position += found < 0 ? count : found + 1) {
                count = fill(in, HEAD);
                found = indexOfLineFeed(0, count);
                if (count == 0 || position >= end) {
                    return;
                }
            }
            if (position >= end) {
                return;
            }
            in.seek(position);
        } else if (end < HEAD) {
            int count = fill(in, HEAD);
            if (count <= end) {  // the whole file has been read
                announce(file, 0, null, false);
                sendData(count);
                send(() -> worker.send(Worker.END, buffer, 0, 0));
                return;
            }
            head = new DataByteArray(buffer, 0, count);
            in.seek(0);
        }
        announce(file, position, head, false);
        for (int found = -1, count; found < 0 && (count = in.read(buffer)) > 0; position += count) {
            found = indexOfLineFeed((int) Math.min(count, Math.max(0, end - 1 - position)), count);
            sendData(found < 0 ? count : found + 1);
            bytesSent += count;
        }
        send(() -> worker.send(Worker.END, buffer, 0, 0));
    }

    /** A codec's complaint is a bad record, which may be skipped. A failure of the disk never is. */
    private void feedDecompressed(FSDataInputStream raw, CompressionCodec codec, long sentBefore) throws IOException {
        InputStream guarded = new FilterInputStream(raw) {
            @Override
            public int read() {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
            }

            @Override
            public int read(byte[] bytes, int offset, int length) {
                try {
                    return raw.read(bytes, offset, length);
                } catch (IOException e) {
                    throw new UncheckedIOException(e.getMessage(), e);
                }
            }
        };
        int filled = 0;
        String damage = null;
        try (InputStream in = Decompression.open(codec, guarded)) {
            for (int count; (count = in.read(buffer, filled, buffer.length - filled)) > 0; ) {
                filled += count;
                if (filled == buffer.length) {
                    sendData(filled);
                    filled = 0;
                    bytesSent = sentBefore + raw.getPos();
                }
            }
        } catch (IOException e) {
            damage = e.getMessage() == null ? e.toString() : e.getMessage();
        }
        sendData(filled);
        String cause = damage;
        send(() -> worker.send(cause == null ? Worker.END : Worker.DAMAGED, cause));
    }

    private void announce(Path file, long start, DataByteArray head, boolean isDecompressed) {
        send(() -> worker.send(Worker.FILE, Arrays.asList(InputFiles.nameOf(file), start, head, isDecompressed)));
    }

    private void sendData(int count) {
        if (count > 0) {
            send(() -> worker.send(Worker.DATA, buffer, 0, count));
            task.progress();
        }
    }

    private void send(Sending sending) {
        try {
            sending.run();
        } catch (IOException e) {
            throw new WorkerGone();
        }
    }

    private int fill(InputStream in, int wanted) throws IOException {
        int filled = 0;
        for (int count; filled < wanted && (count = in.read(buffer, filled, wanted - filled)) > 0; ) {
            filled += count;
        }
        return filled;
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
