package org.pigkit.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigHadoopLogger;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PhysicalOperator;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.tools.pigstats.PigStatusReporter;
import org.pigkit.plan.Deferred;

/** A Python process, and the frames that cross to it. pigkit/worker/channel.py has the protocol. */
public final class Worker implements Closeable {
    public static final byte JOB = 'J', FILE = 'F', DATA = 'D', END = 'E', DONE = 'Z';
    public static final byte VALUE = 'V', NOTES = 'N';
    private static final byte REPORT = 'R', FAILED = '!';

    private static final Log LOG = LogFactory.getLog(PigHadoopLogger.class);
    private static final String GREETING = "\0pigkit\0";
    private static final int STDERR_KEPT = 2000;

    private final String prefix;
    private final Process process;
    private final DataOutputStream output;
    private final DataInputStream input;
    private final StringBuffer stderr = new StringBuffer();
    private final Thread stderrCopier;
    /** A loader's or storer's task, as those run before Pig has set up its own reporters. Null for functions. */
    private volatile TaskAttemptContext task;
    private boolean greeted;
    private volatile Throwable abortCause;

    /** The payload of the frame last received is the first {@code size} bytes. */
    public byte[] payload = new byte[1 << 16];
    public int size;

    /** `name` starts each message, unless it is empty. */
    public Worker(String name, String python, Map<String, Object> job) throws IOException {
        prefix = name.isEmpty() ? "" : name + ": ";
        try {
            process = Interpreter.start(python, PythonFile.library().getPath());
        } catch (IOException e) {
            throw new IOException(prefix + "cannot start '" + python + "'; install Python 3.9 or newer, or name"
                + " one in the Pig property pigkit.python (" + e.getMessage() + ")");
        }
        output = new DataOutputStream(new BufferedOutputStream(process.getOutputStream(), 1 << 16));
        input = new DataInputStream(process.getInputStream());
        stderrCopier = inBackground("stderr", this::copyStderr);
        job.put("lines", System.getProperty("pigkit.python.lines", ""));  // the test engine's, for pytest --cov
        try {
            send(JOB, job);
            flush();
        } catch (IOException diedAtOnce) {
            // receive() will say why.
        }
    }

    public static Thread inBackground(String role, Runnable work) {
        Thread thread = new Thread(work, "pigkit worker " + role);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** Says where the worker's counters and signs of life go. */
    public Worker reportingTo(TaskAttemptContext task) {
        this.task = task;
        return this;
    }

    public void send(byte kind, byte[] bytes, int length) throws IOException {
        output.writeByte(kind);
        output.writeInt(length);
        output.write(bytes, 0, length);
    }

    public void send(byte kind, Object value) throws IOException {
        Marshaller frame = value instanceof Marshaller ? (Marshaller) value : new Marshaller().write(value);
        send(kind, frame.bytes(), frame.size());
    }

    public void flush() throws IOException {
        output.flush();
    }

    /** The next frame's kind. Throws the worker's reason if it has failed or died. */
    public byte receive() throws IOException {
        byte kind;
        while ((kind = receiveFrame()) == REPORT) {
            report((Tuple) value().read(null));
        }
        if (kind == FAILED) {
            close();
            throw new IOException(prefix + value().read(null));
        }
        if (kind == DONE) {
            awaitExit(5);
        }
        return kind;
    }

    /** Takes a report of counts and messages. */
    public void report(Tuple report) throws IOException {
        // Hadoop kills a task that is silent for too long.
        if (task != null) {
            task.progress();
        } else if (PhysicalOperator.getReporter() != null) {
            PhysicalOperator.getReporter().progress();
        }
        for (Tuple counter : (DataBag) report.get(0)) {
            String group = (String) counter.get(0), name = (String) counter.get(1);
            long amount = ((Number) counter.get(2)).longValue();
            if (task != null) {
                task.getCounter(group, name).increment(amount);
            } else {
                PigStatusReporter.getInstance().incrCounter(group, name, amount);
            }
        }
        for (Tuple message : (DataBag) report.get(1)) {
            String text = prefix + message.get(0);
            Deferred.log(() -> LOG.warn(text));
        }
    }

    private byte receiveFrame() throws IOException {
        try {
            awaitGreeting();
            byte kind = input.readByte();
            size = input.readInt();
            if (size > payload.length) {
                payload = new byte[Math.max(size, 2 * payload.length)];
            }
            input.readFully(payload, 0, size);
            return kind;
        } catch (IOException e) {
            throw death();
        }
    }

    public Unmarshaller value() {
        return new Unmarshaller(payload);
    }

    /** Ends the worker from another thread, so that receive() throws this cause. */
    public void abort(Throwable cause) {
        abortCause = cause;
        close();
    }

    /** Hangs up, at which a worker runs `atexit` and flushes its files. One that is too busy to notice is killed. */
    @Override
    public void close() {
        // Closing waits for any thread that is stuck writing to the worker.
        inBackground("closer", () -> Stream.of(input, process.getOutputStream()).forEach(IOUtils::closeStream));
        if (!awaitExit(2)) {
            process.destroyForcibly();
        }
    }

    /** A wrapper script or sitecustomize.py may print before the worker takes over stdout. */
    private void awaitGreeting() throws IOException {
        for (int matched = 0; !greeted; greeted = matched == GREETING.length()) {
            matched = input.readByte() == GREETING.charAt(matched) ? matched + 1 : 0;
        }
    }

    private IOException death() {
        if (abortCause != null) {
            return new IOException(prefix + abortCause.getMessage(), abortCause);
        }
        String how = awaitExit(5) ? ending(process.exitValue()) : "its output was closed";
        close();
        String lastWords = stderr.toString().trim();
        return new IOException(prefix + "the Python worker ended before its work was done (" + how + ")"
            + (lastWords.isEmpty() ? "" : ": " + lastWords));
    }

    /** Java gives 128 more than the number of the signal that ended a process. */
    private static String ending(int status) {
        String meaning = status == 128 + 9 ? ": it was killed, perhaps for lack of memory" : status == 128 + 11 ? ": it crashed" : "";
        return "exit status " + status + meaning;
    }

    /** Also waits until all that the worker printed is in the log. */
    private boolean awaitExit(int seconds) {
        try {
            boolean exited = process.waitFor(seconds, TimeUnit.SECONDS);
            stderrCopier.join(1000);
            return exited;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** In whole lines, so that a print with no line end cannot run into a line of Pig's log. */
    private void copyStderr() {
        try (BufferedReader printed = new BufferedReader(new InputStreamReader(process.getErrorStream(), UTF_8))) {
            for (String line; (line = printed.readLine()) != null; ) {
                System.err.println(line);
                stderr.append(line).append('\n').delete(0, Math.max(0, stderr.length() - STDERR_KEPT));
            }
        } catch (IOException closed) {
            // The worker was ended.
        }
    }
}
