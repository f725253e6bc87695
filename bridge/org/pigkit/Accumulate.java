package org.pigkit;

import org.pigkit.jython.BagFunction;

/** A Python class with {@code @accumulator}: {@code DEFINE f org.pigkit.Accumulate('file.py', 'name');} */
public class Accumulate extends BagFunction {
    public Accumulate(String... definition) {
        super(Accumulate.class, definition);
    }

    public Accumulate() {
        this(new String[0]);
    }
}
