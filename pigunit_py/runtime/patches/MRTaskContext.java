package org.apache.pig.backend.hadoop.executionengine.mapReduceLayer;

import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.TaskInputOutputContext;
import org.apache.pig.backend.hadoop.executionengine.TaskContext;

/**
 * Takes the place of Pig's class of this name, by coming first on the class path.
 *
 * <p>Pig sends every counter and warning in a JVM to the task that started last, and they are lost if that task has
 * ended. Each task makes one of these on its own thread, so this one sends them to the task of the calling thread.
 */
public class MRTaskContext extends TaskContext<TaskInputOutputContext<?, ?, ?, ?>> {
    private static final ThreadLocal<TaskInputOutputContext<?, ?, ?, ?>> OF_THREAD = new ThreadLocal<>();

    private final TaskInputOutputContext<?, ?, ?, ?> forOtherThreads;

    public MRTaskContext(TaskInputOutputContext<?, ?, ?, ?> task) {
        forOtherThreads = task;
        OF_THREAD.set(task);
    }

    @Override
    public TaskInputOutputContext<?, ?, ?, ?> get() {
        TaskInputOutputContext<?, ?, ?, ?> own = OF_THREAD.get();
        return own == null ? forOtherThreads : own;
    }

    @Override
    public Counter getCounter(Enum<?> name) {
        return get() == null ? null : get().getCounter(name);
    }

    @Override
    public Counter getCounter(String group, String name) {
        return get() == null ? null : get().getCounter(group, name);
    }

    @Override
    public boolean incrCounter(Enum<?> name, long amount) {
        return add(getCounter(name), amount);
    }

    @Override
    public boolean incrCounter(String group, String name, long amount) {
        return add(getCounter(group, name), amount);
    }

    @Override
    public void progress() {
        if (get() != null) {
            get().progress();
        }
    }

    @Override
    public void setStatus(String status) {
        if (get() != null) {
            get().setStatus(status);
        }
    }

    private static boolean add(Counter counter, long amount) {
        if (counter != null) {
            counter.increment(amount);
        }
        return counter != null;
    }
}
