package org.pigkit.python3;

import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.pigkit.Adapter;
import org.pigkit.Schemas;
import org.pigkit.plan.Batchable;
import org.pigkit.worker.Batch;
import org.pigkit.worker.Interpreter;
import org.pigkit.worker.PythonFile;

/** What the adapters to Python 3 share: they ask a worker to plan a call, and to make it. */
abstract class PythonFunction<T> extends Adapter<T> implements Batchable {
    private static final int MOST_BYTES_IN_A_REQUEST = 1 << 20;
    /** Pig asks for a schema many times, and also after the job, when no worker is left to ask. */
    private static final ThreadLocal<Map<Object, Map<?, ?>>> PLANNED = new ThreadLocal<>();

    private final String stage;
    private Conversation conversation;
    private int number;
    private ResourceFieldSchema resultField;
    private Batch.Style style;
    private Supplier<Object> batchedResult;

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
    public final void answerFrom(Supplier<Object> result) {
        batchedResult = result;
    }

    /** The call's result, from its batch or else from a call by itself. */
    final Object answer(Tuple input) throws IOException {
        if (batchedResult != null) {
            return batchedResult.get();
        }
        Calls alone = newCalls();
        return only(alone, alone.add(input));
    }

    static Object only(Calls calls, int number) throws IOException {
        try {
            calls.send();
            return calls.result(number);
        } finally {
            calls.close();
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
        private Batch unsent;
        private int count;

        WorkerCalls() throws IOException {
            bind();
            conversation = PythonFunction.this.conversation;
            style = PythonFunction.this.style;
            answers = new Answers(resultField);
            unsent = new Batch(style);
        }

        final int call(List<Object> arguments) throws IOException {
            if (!unsent.takes(arguments) || unsent.bytes() >= MOST_BYTES_IN_A_REQUEST) {
                send();
            }
            unsent.add(arguments);
            return count++;
        }

        @Override
        public final void send() throws IOException {
            if (unsent.size() > 0) {
                conversation.call(number, unsent, answers);
                unsent = new Batch(style);
            }
        }

        @Override
        public final Object result(int number) throws IOException {
            while (answers.received() <= number) {
                conversation.receive();
            }
            return answers.get(number);
        }

        @Override
        public final void close() throws IOException {
            answers.close();
        }
    }
}
