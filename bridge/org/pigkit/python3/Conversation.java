package org.pigkit.python3;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;
import org.pigkit.plan.Deferred;
import org.pigkit.worker.Batch;
import org.pigkit.worker.Marshaller;
import org.pigkit.worker.Worker;

/** Requests to one worker, which answers them in order. pigkit/worker/calling.py has the protocol. */
final class Conversation {
    private static final long MOST_BYTES_UNANSWERED = 4 << 20;

    private static final class Request {
        final Answers answers;
        final long bytes;
        int unanswered;

        Request(Answers answers, Batch calls) {
            this.answers = answers;
            bytes = calls.bytes();
            unanswered = calls.size();
        }
    }

    private final Worker worker;
    private final Queue<Request> requests = new ArrayDeque<>();
    private final BlockingQueue<Marshaller> unsent = new LinkedBlockingQueue<>();
    private volatile Thread sender;
    private long bytesUnanswered;
    private volatile IOException ending;

    Conversation(Worker worker) {
        this.worker = worker;
    }

    boolean isOver() {
        return ending != null;
    }

    /** Asks one thing and waits for the answer. */
    Map<?, ?> ask(Map<String, Object> question) throws IOException {
        while (!requests.isEmpty()) {
            receive();
        }
        write(Worker.VALUE, question);
        await();
        return (Map<?, ?>) worker.value().read(null);
    }

    void call(int function, boolean areTentative, Batch calls, Answers answers) throws IOException {
        while (bytesUnanswered > MOST_BYTES_UNANSWERED) {
            receive();
        }
        Marshaller frame = new Marshaller().tuple(3).write(function).write(areTentative).write(calls);
        // A busy worker reads nothing until its answers are taken, so this thread must not wait to write to it.
        if (requests.isEmpty()) {
            write(Worker.DATA, frame);
        } else {
            sendInBackground(frame);
        }
        requests.add(new Request(answers, calls));
        bytesUnanswered += calls.bytes();
    }

    /** Takes the next frame of results, for whichever request is the oldest. */
    void receive() throws IOException {
        Request oldest = requests.element();
        while (await() == Worker.NOTES) {
            for (Tuple note : (DataBag) worker.value().read(null)) {
                oldest.answers.notes.put(oldest.answers.received() + (Integer) note.get(3), note);
            }
        }
        oldest.unanswered -= oldest.answers.add(worker.payload, worker.size);
        if (oldest.unanswered == 0) {
            bytesUnanswered -= requests.remove().bytes;
        }
    }

    /** Counts and fails as a tentative call would have. */
    void takeEffect(Tuple note) throws IOException {
        worker.report(note);
        if (note.get(2) != null) {
            throw new IOException((String) note.get(2));
        }
    }

    private byte await() throws IOException {
        if (ending == null) {
            try {
                return Deferred.onBehalfOf(null, worker::receive);  // what it reports is about other rows
            } catch (IOException e) {
                end(e);
            }
        }
        throw new IOException(ending.getMessage(), ending.getCause());
    }

    private void write(byte kind, Object value) {
        synchronized (worker) {
            try {
                worker.send(kind, value);
                worker.flush();
            } catch (IOException workerGone) {
                // The next receive() will say why.
            }
        }
    }

    private void sendInBackground(Marshaller frame) {
        unsent.add(frame);
        if (sender == null) {
            sender = Worker.inBackground("sender", () -> {
                try {
                    while (!isOver()) {
                        write(Worker.DATA, unsent.take());
                    }
                } catch (InterruptedException ended) {
                    return;
                }
            });
        }
    }

    /** Lets an idle worker end by itself, so that what it printed reaches the log. */
    void finish() {
        if (!isOver() && requests.isEmpty()) {
            write(Worker.DONE, null);
            try {
                worker.receive();
            } catch (IOException e) {
                // Every call has been answered, so nothing is lost.
            }
        }
        abandon();
    }

    /** Any thread may call this. */
    void abandon() {
        end(new IOException("the Python worker was stopped, as its task had ended"));
    }

    private void end(IOException cause) {
        if (ending == null) {
            ending = cause;
        }
        worker.close();
        if (sender != null) {
            sender.interrupt();
        }
    }
}
