package org.pigkit.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.SequenceInputStream;

/** Starts Grunt with $PIGKIT's default already typed. Grunt would forget a -param if its first command were `run`. */
public final class Grunt {
    public static void main(String[] arguments) {
        byte[] line = ("%default PIGKIT '" + System.getProperty("pigkit.grunt.library") + "'\n").getBytes(UTF_8);
        System.setIn(new SequenceInputStream(new ByteArrayInputStream(line), System.in));
        org.apache.pig.Main.main(arguments);
    }
}
