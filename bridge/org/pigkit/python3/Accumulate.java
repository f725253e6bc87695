package org.pigkit.python3;

/** A Python 3 class with {@code @accumulator}: {@code DEFINE f org.pigkit.python3.Accumulate('file.py', 'name');} */
public class Accumulate extends WholeBag {
    public Accumulate(String... definition) {
        super(Accumulate.class, definition);
    }

    public Accumulate() {
        this(new String[0]);
    }
}
