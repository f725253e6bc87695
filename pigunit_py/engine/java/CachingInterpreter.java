package org.pigkit.engine;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.commons.collections.map.LRUMap;
import org.apache.commons.io.IOUtils;
import org.python.core.CompileMode;
import org.python.core.CompilerFlags;
import org.python.core.Py;
import org.python.core.PyCode;
import org.python.util.PythonInterpreter;

/**
 * Runs a registered file as often as Pig asks, which is many times for each use, but compiles it once.
 * A subclass written in Python would show in users' tracebacks.
 */
public class CachingInterpreter extends PythonInterpreter {
    @SuppressWarnings("unchecked")
    private final Map<List<Object>, Compiled> cache = Collections.synchronizedMap(new LRUMap(200));

    private static class Compiled {
        PyCode code;
        int flagsAfter; // in Pig, a __future__ import holds for every file that runs later
    }

    @Override
    public void exec(String source) {
        run(source, "<string>", () -> Py.compile_flags(source, "<string>", CompileMode.exec, cflags));
    }

    @Override
    public void execfile(InputStream file, String name) {
        try {
            byte[] source = IOUtils.toByteArray(file);
            run(ByteBuffer.wrap(source), name,
                    () -> Py.compile_flags(new ByteArrayInputStream(source), name, CompileMode.exec, cflags));
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    private void run(Object source, String name, Supplier<PyCode> compiler) {
        setSystemState();
        List<Object> key = Arrays.asList(source, name, cflags.toBits());
        Compiled compiled = cache.get(key);
        if (compiled == null) {
            compiled = new Compiled();
            compiled.code = compiler.get();
            compiled.flagsAfter = cflags.toBits();
            cache.put(key, compiled);
        }
        cflags = new CompilerFlags(compiled.flagsAfter);
        Py.runCode(compiled.code, null, getLocals());
        Py.flushLine();
    }
}
