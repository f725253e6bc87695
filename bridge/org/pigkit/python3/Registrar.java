package org.pigkit.python3;

import java.io.IOException;
import java.util.Map;
import org.apache.pig.FuncSpec;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.PigContext;
import org.apache.pig.impl.util.UDFContext;
import org.apache.pig.scripting.ScriptEngine;
import org.pigkit.worker.PythonFile;

/** Does {@code REGISTER 'file.py' USING python3}: it defines each of the file's functions as its adapter. */
public final class Registrar {
    private Registrar() {}

    public static void register(String path, String namespace, PigContext pig) throws IOException {
        UDFContext.getUDFContext().setClientSystemProps(pig.getProperties());  // Pig does so only when it first parses
        PythonFile file = PythonFile.find(path);
        String prefix = namespace == null ? "" : namespace + ScriptEngine.NAMESPACE_SEPARATOR;
        Map<?, ?> listed = Workers.serving(file, true).ask(file.question("list"));
        file.shipImports(((Tuple) listed.get("imports")).getAll());  // so that a later edit to one is noticed
        for (Map.Entry<?, ?> function : ((Map<?, ?>) listed.get("functions")).entrySet()) {
            String adapter = "org.pigkit.python3." + function.getValue(), name = (String) function.getKey();
            pig.registerFunction(prefix + name, new FuncSpec(adapter, new String[] {path, name}));
        }
    }
}
