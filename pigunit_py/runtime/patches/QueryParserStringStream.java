package org.apache.pig.parser;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.antlr.runtime.ANTLRStringStream;

/**
 * Takes the place of Pig's class of this name, so that a test can edit Pig Latin just before it is parsed.
 *
 * <p>Every script, imported file and macro body passes through here with its parameters filled in. Pig offers no
 * other hook that sees a macro's body. Versions 0.17 and 0.18 use this constructor and no other.
 */
public class QueryParserStringStream extends ANTLRStringStream {
    public interface Editor {
        String edit(String text, boolean isMacroBody) throws IOException;
    }

    /** The running job's editor, if any. It is static because Pig's parser makes these streams itself. */
    public static volatile Editor editor;

    private static final ThreadLocal<List<QueryParserStringStream>> LAST_PARSE = ThreadLocal.withInitial(ArrayList::new);

    /** @param source the file's name; null for text that is no script, such as a schema */
    public QueryParserStringStream(String text, String source) throws IOException {
        this(text, source, source == null ? null : new Throwable().getStackTrace());
    }

    private QueryParserStringStream(String text, String source, StackTraceElement[] stack) throws IOException {
        super(source == null ? text : edited(text, isMacroBody(stack)));
        name = source;
        if (source != null && isMacroBody(stack)) {
            LAST_PARSE.get().add(this);
        } else if (source != null && Arrays.stream(stack).noneMatch(at -> at.getMethodName().equals("macroImport"))) {
            LAST_PARSE.set(new ArrayList<>(Arrays.asList(this)));
        }
    }

    /** The last script that this thread opened, and then the macros' bodies that it has opened since. */
    public static List<QueryParserStringStream> lastParse() {
        return LAST_PARSE.get();
    }

    private static boolean isMacroBody(StackTraceElement[] stack) {
        return stack[1].getClassName().endsWith(".PigMacro");
    }

    private static synchronized String edited(String text, boolean isMacroBody) throws IOException {
        return editor == null ? text : editor.edit(text, isMacroBody);
    }

    @Override
    public int LA(int ahead) {
        return QueryParserStreamUtil.LA(ahead, n, p, data);
    }
}
