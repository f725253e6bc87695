package org.pigkit.python3;

import java.io.IOException;
import java.util.Collections;
import org.apache.pig.data.Tuple;

/** A Python 3 function with {@code @outputSchema}: {@code DEFINE f org.pigkit.python3.Udf('file.py', 'name', 'option=value');} */
public class Udf extends PythonFunction<Object> {
    public Udf(String... definition) {
        super("Udf", "whole", definition);
    }

    public Udf() {
        this(new String[0]);
    }

    @Override
    public Object exec(Tuple input) throws IOException {
        return answer(input);
    }

    @Override
    public Calls newCalls() throws IOException {
        // A call with no arguments is handed the whole row.
        boolean takesFields = getInputSchema() == null || getInputSchema().size() > 0;
        return new WorkerCalls() {
            @Override
            public int add(Tuple arguments) throws IOException {
                return call(takesFields ? arguments.getAll() : Collections.emptyList());
            }
        };
    }
}
