package org.pigkit;

import java.io.IOException;
import java.util.Properties;
import org.apache.pig.EvalFunc;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.util.UDFContext;
import org.pigkit.worker.PythonFile;

/** One call of a Python function in a script, on either Python. Pig constructs it dozens of times, so Python starts on first use. */
public abstract class Adapter<T> extends EvalFunc<T> {
    /** The class that a DEFINE names: Udf, Aggregate or Accumulate. */
    protected final Class<?> kind;
    /** DEFINE's arguments: a file, a function's name, then options. */
    protected final String[] definition;
    protected String signature;

    protected Adapter(Class<?> kind, String[] definition) {
        this.kind = kind;
        this.definition = definition;
    }

    protected final PythonFile file() throws IOException {
        if (definition.length < 2) {
            throw new IOException("Expected DEFINE name " + kind.getName() + "('file.py', 'function')");
        }
        return PythonFile.find(definition[0]);
    }

    @Override
    public final void setUDFContextSignature(String signature) {
        this.signature = signature;
    }

    /**
     * The arguments' schema with the names that the script gave them. The optimizer may move a call above the FOREACH
     * that renames its arguments. The call keeps its signature and its types, so the first names seen with those stand.
     */
    protected final Schema asWritten(Schema arguments) {
        if (arguments == null || signature == null) {
            return arguments;
        }
        Properties firstSeen = UDFContext.getUDFContext().getUDFProperties(Adapter.class);
        if (!Schema.equals(arguments, (Schema) firstSeen.get(signature), false, true)) {
            firstSeen.put(signature, arguments);
        }
        return (Schema) firstSeen.get(signature);
    }

    /** Pig hands the whole row to a call with no arguments. */
    protected final boolean hasArguments() {
        return getInputSchema() == null || getInputSchema().size() > 0;
    }
}
