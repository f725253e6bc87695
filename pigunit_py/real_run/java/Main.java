package org.pigkit.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.SequenceInputStream;

/** Runs Pig's own main class. This is Java so that a run with no Jython function need not start Jython. */
public final class Main {
    public static void main(String[] arguments) throws Exception {
        String typed = System.getProperty("pigkit.grunt.typed"); // a first line for Grunt
        if (typed != null) {
            System.setIn(new SequenceInputStream(new ByteArrayInputStream((typed + "\n").getBytes(UTF_8)), System.in));
        } else {
            sendTasksPrintsToStderr();
        }
        if (System.getProperty("pigkit.stores") != null) {
            Stores.begin(System.getProperty("pigkit.stores"));
        }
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
