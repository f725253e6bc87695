package org.pigkit;

import java.io.IOException;
import org.apache.pig.Algebraic;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;
import org.pigkit.combiner.InitialStage;
import org.pigkit.combiner.Partials;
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
        return InitialStage.class.getName();
    }

    @Override
    public String getIntermed() {
        return Intermediate.class.getName();
    }

    @Override
    public String getFinal() {
        return FinalStage.class.getName();
    }

    public static class Intermediate extends PythonFunction<Tuple> {
        private Fold fold;

        public Intermediate(String... definition) {
            super("Aggregate", definition);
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
