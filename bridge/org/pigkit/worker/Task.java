package org.pigkit.worker;

import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PhysicalOperator;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PigProgressable;
import org.apache.pig.tools.pigstats.PigStatusReporter;

/** The Hadoop task that a worker reports to. */
public class Task {
    /** While Pig plans, there is no task. */
    static final Task NONE = new Task();

    /** Hadoop kills a task that is silent for too long. */
    void progress() {}

    void count(String group, String name, long amount) {}

    /** The task of a loader or storer, which runs before Pig has set up its own reporters. */
    public static Task of(TaskAttemptContext context) {
        return new Task() {
            @Override
            void progress() {
                context.progress();
            }

            @Override
            void count(String group, String name, long amount) {
                context.getCounter(group, name).increment(amount);
            }
        };
    }

    /** The task in which Pig calls a function on this thread. */
    public static Task current() {
        return new Task() {
            @Override
            void progress() {
                PigProgressable reporter = PhysicalOperator.getReporter();
                if (reporter != null) {
                    reporter.progress();
                }
            }

            @Override
            void count(String group, String name, long amount) {
                PigStatusReporter.getInstance().incrCounter(group, name, amount);
            }
        };
    }
}
