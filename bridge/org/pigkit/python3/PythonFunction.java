package org.pigkit.python3;

import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.logging.LogFactory;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.pigkit.Adapter;
import org.pigkit.Schemas;
import org.pigkit.plan.Batchable;
import org.pigkit.plan.Deferred;
import org.pigkit.plan.Work;
import org.pigkit.worker.Batch;
import org.pigkit.worker.Interpreter;
import org.pigkit.worker.PythonFile;

/** What the adapters to Python 3 share: they ask a worker to plan a call, and to make it. */
abstract class PythonFunction<T> extends Adapter<T> implements Batchable {
    private static final int MOST_BYTES_IN_A_REQUEST = 1 << 20;
    private static final int CALLS_BETWEEN_CHECKS = 1000;
    /** Scales the cost at which the warning comes. Tests set 0, so as to need no clock. */
    private static final String PATIENCE = "pigkit.python.patience";
    /** Pig asks for a schema many times, and also after the job, when no worker is left to ask. */
    private static final ThreadLocal<Map<Object, Map<?, ?>>> PLANNED = new ThreadLocal<>();

    private final String stage;
    private Conversation conversation;
    private int number;
    private ResourceFieldSchema resultField;
    private Batch.Style style;
    /** Null unless the call has been made in a batch. */
    Work<Object> batchedResult;
    private long callsAlone, nanosAlone;
    private boolean hasWarned;

    /** `stage` is "partial" for the combiner, else "whole". */
    PythonFunction(Class<?> kind, String stage, String[] definition) {
        super(kind, definition);
        this.stage = stage;
    }

    private Map<String, Object> question(PythonFile file, String about, Schema input) {
        Map<String, Object> question = file.question(about);
        question.put("kind", kind.getSimpleName());
        question.put("adapter", getClass().getSimpleName());
        question.put("stage", stage);
        question.put("definition", Arrays.asList(definition));
        question.put("inputs", Schemas.toPython(asWritten(input)));
        return question;
    }

    @Override
    public final Schema outputSchema(Schema input) {
        try {
            PlanListener.register();
            if (PLANNED.get() == null) {
                PLANNED.set(new HashMap<>());
            }
            PythonFile file = file();
            Map<String, Object> question = question(file, "plan", input);
            Object key = Arrays.asList(question, file.version, Interpreter.command(true));
            Map<?, ?> planned = PLANNED.get().get(key);
            if (planned == null) {
                planned = Workers.serving(file, true).ask(question);
                PLANNED.get().put(key, planned);
            }
            if (planned.get("mismatch") != null && MismatchException.areTypesFinal()) {
                throw new MismatchException((String) planned.get("mismatch"), signature);
            }
            file.ship(planned);
            return Schema.getPigSchema(Schemas.of(Schemas.fromPython(planned.get("fields"))));
        } catch (IOException e) {
            throw new RuntimeException(e.getMessage(), e);
        }
    }

    private void bind() throws IOException {
        if (conversation == null || conversation.isOver()) {
            PythonFile file = file();
            conversation = Workers.serving(file, false);
            Map<String, Object> question = question(file, "bind", getInputSchema());
            question.put("data_files", file.dataFiles());
            Map<?, ?> bound = conversation.ask(question);
            number = (Integer) bound.get("number");
            resultField = Schemas.fromPython(bound.get("fields"))[0];
            style = (Boolean) bound.get("wants_bytes") ? Batch.Style.BYTES : Batch.Style.TEXT;
        }
    }

    @Override
    public final void answerFrom(Work<Object> result) {
        batchedResult = result;
    }

    /** The call's result, from its batch or else from a call by itself. */
    final Object answer(Tuple input) throws IOException {
        if (batchedResult != null) {
            return batchedResult.get();
        }
        Calls alone = newCalls(Deferred.isDeferring());
        return only(alone, alone.add(input));
    }

    final Object only(Calls calls, int call) throws IOException {
        if (callsAlone++ == 0) {
            PlanListener.batchIfFetching();
        } else if (callsAlone % CALLS_BETWEEN_CHECKS == 0 && !hasWarned) {
            warnOfCost();
        }
        long start = System.nanoTime();
        try {
            calls.send();
            return calls.result(call);
        } finally {
            calls.close();
            nanosAlone += System.nanoTime() - start;
        }
    }

    /** Warns once the round trips have taken a second, and more than a quarter of the function's own time. */
    private void warnOfCost() throws IOException {
        Map<?, ?> answer = conversation.ask(Collections.<String, Object>singletonMap("time_of", number));
        double own = (Double) answer.get("seconds"), cost = nanosAlone / 1e9 - own;
        hasWarned = cost > Math.max(1, own / 4) * Double.parseDouble(Interpreter.launcherSetting(PATIENCE, "1"));
        if (hasWarned) {
            LogFactory.getLog(PythonFunction.class).warn(String.format("%s in %s is not batched here, which has cost %.1f s in"
                + " its first %,d calls. See Batching in the manual.", definition[1], definition[0], cost, callsAlone));
        }
    }

    @Override
    public final void finish() {
        Workers.finish();
    }

    /** Calls of the function in the worker. They are sent whenever enough have gathered. */
    abstract class WorkerCalls implements Calls {
        final Batch.Style style;
        private final Conversation conversation;
        private final Answers answers;
        private final boolean areTentative;
        /** The numbers that end a call, since a bag may go in several parts. */
        private final BitSet ends = new BitSet();
        private Batch unsent;
        private int count;

        WorkerCalls(boolean areTentative) throws IOException {
            this.areTentative = areTentative;
            bind();
            conversation = PythonFunction.this.conversation;
            style = PythonFunction.this.style;
            answers = new Answers(resultField);
            unsent = new Batch(style);
        }

        final int call(List<Object> arguments, boolean isLastPart) throws IOException {
            if (!unsent.takes(arguments) || unsent.bytes() >= MOST_BYTES_IN_A_REQUEST) {
                send();
            }
            unsent.add(arguments);
            ends.set(count, isLastPart);
            return count++;
        }

        @Override
        public final void send() throws IOException {
            if (unsent.size() > 0) {
                conversation.call(number, areTentative, unsent, answers);
                unsent = new Batch(style);
            }
        }

        @Override
        public final Object result(int number) throws IOException {
            while (answers.received() <= number) {
                conversation.receive();
            }
            if (areTentative) {
                for (Tuple note : answers.notes.subMap(ends.previousSetBit(number - 1) + 1, number + 1).values()) {
                    conversation.takeEffect(note);
                }
            }
            return answers.get(number);
        }

        @Override
        public final void close() throws IOException {
            answers.close();
        }
    }
}
