package org.pigkit.run;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;

/** Runs Pig's own main class for `pigkit run`. This is Java so that a run with no Python need not start Jython. */
public final class Main {
    public static void main(String[] arguments) throws IOException {
        sendTasksPrintsToStderr();
        org.apache.pig.Main.main(arguments);
    }

    /** DUMP, DESCRIBE and `cat` print from the script's thread. Functions, and Tez itself, print from others. */
    public static void sendTasksPrintsToStderr() throws IOException {
        Thread script = Thread.currentThread();
        PrintStream stdout = System.out;
        System.setOut(new PrintStream(new OutputStream() {
            @Override
            public void write(int value) {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int start, int length) {
                (Thread.currentThread() == script ? stdout : System.err).write(bytes, start, length);
            }
        }, true, "UTF-8"));
    }
}
