package org.pigkit.python3;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;
import org.pigkit.combiner.Partials;
import org.pigkit.worker.Batch;

/** A function of one bag, which goes to Python in parts. pigkit/worker/bags.py takes them. */
abstract class BagFunction<T> extends PythonFunction<T> {
    private static final int MOST_ROWS_IN_A_PART = 8192, MOST_BYTES_IN_A_PART = 1 << 20;

    BagFunction(Class<?> kind, String stage, String[] definition) {
        super(kind, stage, definition);
    }

    @Override
    public final Parts newCalls(boolean areTentative) throws IOException {
        return new Parts(areTentative);
    }

    /** Each part is one call of Python. The result of a bag's last part is the function's. */
    final class Parts extends WorkerCalls implements Partials.Sink {
        private Batch rows = new Batch(style);
        private final List<Object> states = new ArrayList<>();
        private long stateBytes;
        private Tuple options;
        private boolean isNull;
        private boolean isFirst = true;

        Parts(boolean areTentative) throws IOException {
            super(areTentative);
        }

        @Override
        public int add(Tuple input) throws IOException {
            addSome(input);
            return end();
        }

        void addSome(Tuple input) throws IOException {
            DataBag bag = Partials.bagIn(input);
            isNull = bag == null;
            options = input.size() > 1 ? Partials.optionsIn(input) : options;
            if (bag != null) {
                for (Tuple item : bag) {
                    options = options == null ? Partials.optionsOf(item) : options;
                    Partials.unpack(item, this);
                }
            }
        }

        int end() throws IOException {
            int number = sendPart(true);
            options = null;
            return number;
        }

        @Override
        public void addRow(Tuple row) throws IOException {
            if (!rows.takes(row.getAll()) || rows.size() >= MOST_ROWS_IN_A_PART || rows.bytes() >= MOST_BYTES_IN_A_PART) {
                sendPart(false);
            }
            rows.add(row.getAll());
        }

        @Override
        public void addState(DataByteArray pickle) throws IOException {
            if (stateBytes >= MOST_BYTES_IN_A_PART) {
                sendPart(false);
            }
            states.add(pickle.get());  // as byte[], since a DataByteArray may be sent as text
            stateBytes += pickle.size();
        }

        private int sendPart(boolean isLast) throws IOException {
            int number = call(Arrays.asList(isNull ? null : rows, states, options, isFirst, isLast), isLast);
            isFirst = isLast;
            rows = new Batch(style);
            states.clear();
            stateBytes = 0;
            return number;
        }
    }
}
