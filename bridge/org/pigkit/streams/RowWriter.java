package org.pigkit.streams;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.pig.data.Tuple;
import org.pigkit.worker.Batch;
import org.pigkit.worker.Worker;

/** Sends rows to a storer's worker in batches, while a thread copies its bytes to the part file. */
public final class RowWriter extends RecordWriter<Void, Tuple> {
    private static final int BATCH_BYTES = 128 << 10;

    private final Worker worker;
    private final Thread copier;
    private Batch batch = new Batch(Batch.Style.FOR_STORERS);
    private volatile Throwable failure;
    private boolean isClosed;

    public RowWriter(Worker worker, OutputStream part) {
        this.worker = worker;
        copier = Worker.inBackground("output", () -> {
            try (OutputStream out = part) {
                while (worker.receive() == Worker.DATA) {
                    out.write(worker.payload, 0, worker.size);
                }
            } catch (Throwable e) {
                failure = e;
            } finally {
                worker.close();
            }
        });
    }

    @Override
    public void write(Void key, Tuple row) throws IOException {
        if (!batch.takes(row.getAll())) {
            send(false);
        }
        batch.add(row.getAll());
        if (batch.bytes() >= BATCH_BYTES) {
            send(false);
        }
    }

    @Override
    public void close(TaskAttemptContext context) throws IOException {
        if (!isClosed) {
            isClosed = true;
            send(true);
            awaitCopier();
        }
    }

    private void send(boolean isLast) throws IOException {
        Batch rows = batch;
        batch = new Batch(Batch.Style.FOR_STORERS);
        try {
            if (rows.size() > 0) {
                worker.send(Worker.DATA, rows);
            }
            if (isLast) {
                worker.send(Worker.DONE, new byte[0], 0);
            }
            worker.flush();
        } catch (IOException workerGone) {
            awaitCopier();
            throw workerGone;
        }
    }

    private void awaitCopier() throws IOException {
        try {
            copier.join();
        } catch (InterruptedException e) {
            worker.close();
            throw new InterruptedIOException("interrupted while storing");
        }
        if (failure != null) {
            throw new IOException(failure.getMessage(), failure);
        }
    }
}
