package org.pigkit.plan;

import java.io.IOException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.counters.GenericCounter;
import org.apache.pig.backend.hadoop.executionengine.TaskContext;
import org.apache.pig.tools.pigstats.PigStatusReporter;

/** The counts, warnings and failure of work on a row that Pig may never reach. They take effect once it does. */
public final class Deferred {
    /** For a row that Pig is sure to reach. It defers nothing. */
    static final Deferred NOTHING = new Deferred();
    private static final ThreadLocal<Deferred> CURRENT = new ThreadLocal<>();
    private static Field taskContext;

    /** By counter, which is an Enum, or a list of its group and name. */
    private Map<Object, Long> counts;
    private List<Runnable> messages;
    private IOException failure;

    public static boolean isDeferring() {
        return CURRENT.get() != null;
    }

    /** Runs work whose effects belong to that row, or with null, to no deferred row. */
    public static <T> T onBehalfOf(Deferred row, Work<T> work) throws IOException {
        Deferred outer = CURRENT.get();
        CURRENT.set(row);
        try {
            return work.get();
        } finally {
            CURRENT.set(outer);
        }
    }

    /** Gives null if the work fails. */
    <T> T run(Work<T> work) throws IOException {
        if (this == NOTHING) {
            return work.get();
        }
        divertCounters();
        try {
            return onBehalfOf(this, work);
        } catch (IOException | RuntimeException e) {
            failure = e instanceof IOException ? (IOException) e : new IOException(e.getMessage(), e);
            return null;
        }
    }

    boolean hasFailed() {
        return failure != null;
    }

    void takeEffect() throws IOException {
        if (counts != null) {
            counts.forEach(Deferred::count);
            counts = null;
        }
        if (messages != null) {
            messages.forEach(Deferred::log);
            messages = null;
        }
        if (failure != null) {
            throw failure;
        }
    }

    public static void log(Runnable message) {
        Deferred row = CURRENT.get();
        if (row == null) {
            message.run();
        } else {
            row.messages = row.messages == null ? new ArrayList<>() : row.messages;
            row.messages.add(message);
        }
    }

    private static boolean count(Object counter, long amount) {
        Deferred row = CURRENT.get();
        if (row != null) {
            row.counts = row.counts == null ? new HashMap<>() : row.counts;
            return row.counts.merge(counter, amount, Long::sum) != null;
        } else if (counter instanceof Enum) {
            return PigStatusReporter.getInstance().incrCounter((Enum<?>) counter, amount);
        }
        List<?> names = (List<?>) counter;
        return PigStatusReporter.getInstance().incrCounter((String) names.get(0), (String) names.get(1), amount);
    }

    /** All of Pig's warnings and counters go through one context, which has no getter. Each new task replaces it. */
    private static void divertCounters() throws IOException {
        try {
            if (taskContext == null) {
                Field field = PigStatusReporter.class.getDeclaredField("context");
                field.setAccessible(true);
                taskContext = field;
            }
            Object task = taskContext.get(PigStatusReporter.getInstance());
            if (task != null && !(task instanceof Diverted)) {
                PigStatusReporter.getInstance().setContext(new Diverted((TaskContext<?>) task));
            }
        } catch (ReflectiveOperationException e) {
            throw new IOException("pigkit assumes that PigStatusReporter has the field context. " + Batching.ADVICE, e);
        }
    }

    private static final class Diverted extends TaskContext<Object> {
        private final TaskContext<?> task;

        Diverted(TaskContext<?> task) {
            this.task = task;
        }

        @Override
        public boolean incrCounter(Enum<?> name, long amount) {
            return isDeferring() ? count(name, amount) : task.incrCounter(name, amount);
        }

        @Override
        public boolean incrCounter(String group, String name, long amount) {
            return isDeferring() ? count(Arrays.asList(group, name), amount) : task.incrCounter(group, name, amount);
        }

        @Override
        public Counter getCounter(Enum<?> name) {
            return isDeferring() ? standIn(name) : task.getCounter(name);
        }

        @Override
        public Counter getCounter(String group, String name) {
            return isDeferring() ? standIn(Arrays.asList(group, name)) : task.getCounter(group, name);
        }

        private static Counter standIn(Object counter) {
            return new GenericCounter() {
                @Override
                public void increment(long amount) {
                    count(counter, amount);
                }
            };
        }

        @Override
        public Object get() {
            return task.get();
        }

        @Override
        public void progress() {
            task.progress();
        }

        @Override
        public void setStatus(String status) {
            task.setStatus(status);
        }
    }
}
