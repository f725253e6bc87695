package org.pigkit.python3;

import java.io.IOException;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;
import org.pigkit.combiner.Partials;
import org.pigkit.combiner.Staged;

/** A Python 3 class with {@code @algebraic}: {@code DEFINE f org.pigkit.python3.Aggregate('file.py', 'name');} */
public class Aggregate extends WholeBag implements Staged {
    public Aggregate(String... definition) {
        super(Aggregate.class, definition);
    }

    public Aggregate() {
        this(new String[0]);
    }

    public static class Intermediate extends BagFunction<Tuple> {
        public Intermediate(String... definition) {
            super(Aggregate.class, "partial", definition);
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
            Tuple state = Partials.ofState((DataByteArray) answer(input));
            return Partials.withOptions(Partials.optionsOf(items.iterator().next()), state);
        }
    }

    public static class Final extends WholeBag {
        public Final(String... definition) {
            super(Aggregate.class, definition);
        }

        public Final() {
            this(new String[0]);
        }
    }
}
