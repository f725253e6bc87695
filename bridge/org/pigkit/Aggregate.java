package org.pigkit;

import java.io.IOException;
import org.apache.pig.Algebraic;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.pigkit.jython.BagFunction;
import org.pigkit.jython.FinalStage;
import org.pigkit.jython.Fold;
import org.pigkit.jython.PythonFunction;
import org.python.core.PyException;

/**
 * A Python class with {@code @algebraic}: {@code DEFINE f org.pigkit.Aggregate('file.py', 'name');}
 *
 * <p>Pig gives each stage DEFINE's arguments, and also constructs each with none.
 */
public class Aggregate extends FinalStage implements Algebraic {
    public Aggregate(String... definition) {
        super(definition);
    }

    public Aggregate() {}

    @Override
    public String getInitial() {
        return Initial.class.getName();
    }

    @Override
    public String getIntermed() {
        return Intermediate.class.getName();
    }

    @Override
    public String getFinal() {
        return FinalStage.class.getName();
    }

    /** Runs once for each row, so it hands the row on and leaves Python to a stage that sees many. */
    public static class Initial extends EvalFunc<Tuple> {
        private static final TupleFactory TUPLES = TupleFactory.getInstance();

        public Initial(String... definition) {}

        public Initial() {}

        @Override
        public Tuple exec(Tuple input) throws IOException {
            DataBag bag = BagFunction.bagIn(input);
            // A copy, since a loader may fill the same tuple again.
            return bag.size() == 1 ? TUPLES.newTuple(bag.iterator().next().getAll()) : Fold.pack(bag, Integer.MAX_VALUE);
        }
    }

    public static class Intermediate extends PythonFunction<Tuple> {
        /** So few rows cost less to hand on than a call to Python and a pickle would. */
        private static final int FEW_ROWS = 16;

        private Fold fold;

        public Intermediate(String... definition) {
            super("Aggregate", definition);
        }

        public Intermediate() {
            this(new String[0]);
        }

        @Override
        public Tuple exec(Tuple input) throws IOException {
            DataBag items = BagFunction.bagIn(input);
            if (items.size() == 1) {
                return items.iterator().next();
            }
            Tuple few = items.size() <= FEW_ROWS ? Fold.pack(items, FEW_ROWS) : null;
            if (few != null) {
                return few;
            }
            try {
                if (fold == null) {
                    fold = new Fold(binding());
                }
                fold.clear();
                for (Tuple item : items) {
                    fold.add(item);
                }
                return fold.partial();
            } catch (PyException e) {
                throw failure(e);
            }
        }
    }
}
