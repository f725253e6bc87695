package org.apache.pig.parser;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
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

    /** The running job's editors, in the order in which they apply. */
    public static final List<Editor> EDITORS = new CopyOnWriteArrayList<>();

    /** @param source the file's name; null for text that is no script, such as a schema */
    public QueryParserStringStream(String text, String source) throws IOException {
        super(source == null ? text : edited(text, new Throwable().getStackTrace()[1]));
        name = source;
    }

    private static synchronized String edited(String text, StackTraceElement caller) throws IOException {
        for (Editor editor : EDITORS) {
            text = editor.edit(text, caller.getClassName().endsWith(".PigMacro"));
        }
        return text;
    }

    @Override
    public int LA(int ahead) {
        return QueryParserStreamUtil.LA(ahead, n, p, data);
    }
}
