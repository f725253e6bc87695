package org.pigkit.python3;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.data.Tuple;
import org.pigkit.worker.Unmarshaller;

/** The results of a batch of calls, kept as Python sent them until each is wanted. Large ones wait on disk. */
final class Answers implements Closeable {
    private static final int MOST_BYTES_IN_MEMORY = 8 << 20;

    /** By number, what tentative calls counted and how they failed. */
    final SortedMap<Integer, Tuple> notes = new TreeMap<>();
    private final ResourceFieldSchema field;
    /** Each frame's bytes, or for one that waits on disk, its length. */
    private final Queue<Object> frames = new ArrayDeque<>();
    private long bytesInMemory;
    private FileChannel disk;
    private long readFromDisk;
    private int received;
    /** Results that nobody wants may still arrive. They must open no file. */
    private boolean isClosed;
    /** The frame being read: its results, and the number of the first. */
    private Object[] results = {};
    private int first;

    Answers(ResourceFieldSchema field) {
        this.field = field;
    }

    int received() {
        return received;
    }

    /** Keeps a frame, which is a batch of one column, and gives its number of results. */
    int add(byte[] frame, int length) throws IOException {
        if (bytesInMemory < MOST_BYTES_IN_MEMORY || isClosed) {
            frames.add(Arrays.copyOf(frame, length));
            bytesInMemory += length;
        } else {
            if (disk == null) {
                disk = FileChannel.open(Files.createTempFile("pigkit", ".results"), READ, WRITE, DELETE_ON_CLOSE);
            }
            Channels.newOutputStream(disk.position(disk.size())).write(frame, 0, length);
            frames.add(length);
        }
        int count = new Unmarshaller(frame).enterBatch();
        received += count;
        return count;
    }

    /** Results must be asked for in order, and only once they have been received. */
    Object get(int number) throws IOException {
        while (number >= first + results.length) {
            Object frame = frames.remove();
            Unmarshaller batch = new Unmarshaller(frame instanceof byte[] ? (byte[]) frame : fromDisk((Integer) frame));
            first += results.length;
            results = batch.readColumn(field, batch.enterBatch(), null);
        }
        return results[number - first];
    }

    private byte[] fromDisk(int length) throws IOException {
        byte[] frame = new byte[length];
        new DataInputStream(Channels.newInputStream(disk.position(readFromDisk))).readFully(frame);
        readFromDisk += length;
        return frame;
    }

    @Override
    public void close() throws IOException {
        isClosed = true;
        if (disk != null) {
            disk.close();
        }
    }
}
