package org.pigkit.engine;

import org.apache.pig.EvalFunc;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.util.Utils;
import org.apache.pig.parser.ParserException;

/** Takes the place of a function whose class is not there, in a plan that is only described. */
public class UnknownFunction extends EvalFunc<Object> {
    private final Schema result;

    public UnknownFunction(String name, String result) throws ParserException {
        this.result = Utils.getSchemaFromString(result);
        this.result.getFields().get(0).alias = null; // or two calls in one GENERATE would share a made-up name
    }

    @Override
    public Schema outputSchema(Schema input) {
        return result;
    }

    @Override
    public Object exec(Tuple arguments) {
        throw new UnsupportedOperationException("A plan that is described is never run.");
    }
}
