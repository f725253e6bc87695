package org.pigkit;

import java.io.IOException;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;
import org.pigkit.combiner.Partials;
import org.pigkit.combiner.Staged;
import org.pigkit.jython.BagFeeder;
import org.pigkit.jython.BagFunction;
import org.pigkit.jython.PythonFunction;
import org.python.core.PyException;

/** A Python class with {@code @algebraic}: {@code DEFINE f org.pigkit.Aggregate('file.py', 'name');} */
public class Aggregate extends BagFunction implements Staged {
    public Aggregate(String... definition) {
        super(Aggregate.class, definition);
    }

    public Aggregate() {
        this(new String[0]);
    }

    public static class Intermediate extends PythonFunction<Tuple> {
        private BagFeeder feeder;

        public Intermediate(String... definition) {
            super(Aggregate.class, definition);
        }

        public Intermediate() {
            this(new String[0]);
        }

        @Override
        public Tuple exec(Tuple input) throws IOException {
            DataBag items = Partials.bagIn(input);
            Tuple few = Partials.handOn(items);
            if (few != null) {
                return few;
            }
            try {
                feeder = feeder == null ? new BagFeeder(binding()) : feeder;
                feeder.add(items);
                return feeder.partial();
            } catch (PyException e) {
                throw failure(e);
            }
        }
    }

    public static class Final extends BagFunction {
        public Final(String... definition) {
            super(Aggregate.class, definition);
        }

        public Final() {
            this(new String[0]);
        }
    }
}
