package org.pigkit.plan;

import java.io.IOException;

/** Gives a value when it is asked to. */
public interface Work<T> {
    T get() throws IOException;
}
