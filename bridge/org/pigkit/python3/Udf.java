package org.pigkit.python3;

import java.io.IOException;
import java.util.Collections;
import org.apache.pig.data.Tuple;

/** A Python 3 function with {@code @outputSchema}: {@code DEFINE f org.pigkit.python3.Udf('file.py', 'name', 'option=value');} */
public class Udf extends PythonFunction<Object> {
    public Udf(String... definition) {
        super(Udf.class, "whole", definition);
    }

    public Udf() {
        this(new String[0]);
    }

    @Override
    public Object exec(Tuple input) throws IOException {
        return answer(input);
    }

    @Override
    public Calls newCalls(boolean areTentative) throws IOException {
        boolean hasArguments = hasArguments();
        return new WorkerCalls(areTentative) {
            @Override
            public int add(Tuple arguments) throws IOException {
                return call(hasArguments ? arguments.getAll() : Collections.emptyList(), true);
            }
        };
    }
}
