package org.pigkit.python3;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pig.JVMReuseManager;
import org.apache.pig.StaticDataCleanup;
import org.pigkit.worker.Interpreter;
import org.pigkit.worker.Packages;
import org.pigkit.worker.PythonFile;
import org.pigkit.worker.Worker;

/**
 * Keeps the workers that serve functions, and ends each with its task.
 *
 * <p>A worker belongs to one thread, and serves all files of one folder. Files in two folders may import different
 * modules of one name, so they share none.
 */
public final class Workers {
    private static final List<Entry> RUNNING = new ArrayList<>();

    static {
        JVMReuseManager.getInstance().registerForStaticDataCleanup(Workers.class);
    }

    private static final class Entry implements Runnable {
        final Object key;
        final Conversation conversation;
        /** The version of each file that the worker has run. */
        final Map<String, Integer> versions = new HashMap<>();
        volatile Thread owner = Thread.currentThread();
        /** Whether a local job's first task may take over this worker, which Pig used to plan the job. */
        boolean isOffered;
        Thread watcher;

        Entry(Object key, Conversation conversation) {
            this.key = key;
            this.conversation = conversation;
        }

        /**
         * Stops the worker when its owner's thread ends. Pig tells no function that a combiner has ended or a task has
         * failed.
         */
        @Override
        public void run() {
            while (!conversation.isOver()) {
                Thread watched = owner;
                try {
                    watched.join();
                } catch (InterruptedException changed) {
                    continue;
                }
                if (watched == owner) {
                    conversation.abandon();
                }
            }
        }
    }

    private Workers() {}

    /** This thread's worker for a file. */
    static Conversation serving(PythonFile file, boolean isPlanning) throws IOException {
        String python = Interpreter.command(isPlanning);
        String packages = Packages.folder(isPlanning);
        Object key = Arrays.asList(python, packages, file.importPath);
        synchronized (RUNNING) {
            Entry entry = find(key, isPlanning);
            // In Grunt, a file can be edited between two uses.
            if (entry != null && entry.versions.getOrDefault(file.file.getPath(), file.version) != file.version) {
                entry.conversation.abandon();
                entry.watcher.interrupt();
                entry = null;
            }
            if (entry == null) {
                Map<String, Object> job = new HashMap<>();
                job.put("task", "serve functions");
                job.put("packages", packages);
                entry = new Entry(key, new Conversation(new Worker("", python, job)));
                entry.watcher = Worker.inBackground("watcher", entry);
                RUNNING.add(entry);
            }
            entry.versions.put(file.file.getPath(), file.version);
            return entry.conversation;
        }
    }

    private static Entry find(Object key, boolean isPlanning) {
        Entry offered = null;
        for (Entry entry : new ArrayList<>(RUNNING)) {
            if (entry.conversation.isOver()) {
                RUNNING.remove(entry);
                entry.watcher.interrupt();
            } else if (entry.key.equals(key) && entry.isOffered) {
                offered = entry;
            } else if (entry.key.equals(key) && entry.owner == Thread.currentThread()) {
                return entry;
            }
        }
        if (offered == null || isPlanning) {
            return null;
        }
        offered.isOffered = false;
        offered.owner = Thread.currentThread();
        offered.watcher.interrupt();
        return offered;
    }

    /** Lets a local job's first task take over this thread's workers, so that it need not start Python again. */
    static void offerToTasks() {
        synchronized (RUNNING) {
            for (Entry entry : RUNNING) {
                entry.isOffered |= entry.owner == Thread.currentThread();
            }
        }
    }

    /** Ends this thread's workers. Tez calls it after each task, as it uses a thread again. */
    @StaticDataCleanup
    public static void finish() {
        List<Entry> own;
        synchronized (RUNNING) {
            own = new ArrayList<>(RUNNING);
            own.removeIf(entry -> entry.owner != Thread.currentThread());
            RUNNING.removeAll(own);
        }
        for (Entry entry : own) {
            entry.conversation.finish();
            entry.watcher.interrupt();
        }
    }
}
