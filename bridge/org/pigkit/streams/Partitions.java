package org.pigkit.streams;

import java.io.IOException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.pig.Expression.OpType;
import org.apache.pig.Expression;
import org.apache.pig.LoadFunc;
import org.apache.pig.data.DataType;

/** Columns that come from folders such as `year=2012/`, and filters on them. */
public final class Partitions {
    public static final List<OpType> OPERATORS = Arrays.asList(OpType.OP_EQ, OpType.OP_NE, OpType.OP_LT, OpType.OP_LE,
        OpType.OP_GT, OpType.OP_GE, OpType.OP_MATCH, OpType.OP_NULL, OpType.OP_NOT, OpType.OP_AND, OpType.OP_OR);

    private static final Pattern FOLDER = Pattern.compile("([A-Za-z]\\w*)=(.*)");
    private static final Pattern GLOB = Pattern.compile("[*?\\[{]");
    // A month such as 01 is a number. A code such as 007026 would not survive as one.
    private static final Pattern NUMBER = Pattern.compile("\\d\\d?|-?[1-9]\\d{0,8}");
    private static final String HIVE_NULL = "__HIVE_DEFAULT_PARTITION__";

    private Partitions() {}

    /** Names and types, from the folders that a glob matches and those directly under the location. */
    static Map<String, Byte> discover(String location, Configuration conf) throws IOException {
        Map<String, Byte> columns = new LinkedHashMap<>();
        String[] patterns = LoadFunc.getPathStrings(location);
        int depth = fixedDepth(patterns);
        for (String pattern : patterns) {
            FileSystem files = new Path(pattern).getFileSystem(conf);
            FileStatus[] matches = files.globStatus(new Path(pattern));
            for (FileStatus match : matches == null ? new FileStatus[0] : matches) {
                List<String> folders = segments(match.isFile() ? match.getPath().getParent() : match.getPath());
                folders.stream().skip(depth).forEach(folder -> note(folder, columns));
                if (match.isDirectory()) {
                    descend(files, match.getPath(), columns);
                }
            }
        }
        return columns;
    }

    /** The text of each named column for this file, without those for which it lies in no folder. */
    static Map<String, String> valuesOf(Path file, Iterable<String> names) {
        Map<String, String> values = new HashMap<>();
        for (String name : names) {
            for (String folder : segments(file.getParent())) {
                if (folder.startsWith(name + "=")) {
                    values.put(name, decode(folder.substring(name.length() + 1)));
                }
            }
        }
        return values;
    }

    /** The filter as nested lists, which unlike an Expression can travel with the job. */
    public static List<Object> encode(Expression filter) {
        OpType operator = filter.getOpType();
        if (filter instanceof Expression.BinaryExpression) {
            Expression.BinaryExpression binary = (Expression.BinaryExpression) filter;
            return Arrays.asList(operator, encode(binary.getLhs()), encode(binary.getRhs()));
        }
        if (filter instanceof Expression.UnaryExpression) {
            return Arrays.asList(operator, encode(((Expression.UnaryExpression) filter).getExpression()));
        }
        if (filter instanceof Expression.Column) {
            return Arrays.asList(operator, ((Expression.Column) filter).getName());
        }
        Object value = ((Expression.Const) filter).getValue();
        if (value instanceof Integer || value instanceof Long) {
            return Arrays.asList(operator, ((Number) value).longValue());
        }
        return Arrays.asList(operator, value instanceof String ? value : Truth.UNDECIDED);
    }

    /** Pig still filters the rows, so a file is passed over only where the answer is certain. */
    static boolean mayMatch(List<?> filter, Path file, Map<String, Byte> columns, boolean filesMayHoldThem) {
        Map<String, Object> row = new HashMap<>();
        if (filesMayHoldThem) {
            columns.keySet().forEach(name -> row.put(name, Truth.UNDECIDED));
        }
        valuesOf(file, columns.keySet()).forEach((name, text) -> row.put(name, typed(text, columns.get(name))));
        Object answer = evaluate(filter, row);
        return answer != null && !Boolean.FALSE.equals(answer);
    }

    private enum Truth { UNDECIDED }

    private static Object typed(String text, byte type) {
        if (text == null || type == DataType.CHARARRAY) {
            return text;
        }
        boolean isWhole = (type == DataType.INTEGER || type == DataType.LONG) && text.matches("-?\\d{1,18}");
        return isWhole ? (Object) Long.valueOf(text) : Truth.UNDECIDED;
    }

    @SuppressWarnings("unchecked")
    private static Object evaluate(List<?> term, Map<String, Object> row) {
        OpType operator = (OpType) term.get(0);
        if (operator == OpType.TERM_COL || operator == OpType.TERM_CONST) {
            return operator == OpType.TERM_COL ? row.get(term.get(1)) : term.get(1);
        }
        Object left = evaluate((List<?>) term.get(1), row);
        Object right = term.size() > 2 ? evaluate((List<?>) term.get(2), row) : left;
        Boolean decisive = operator == OpType.OP_AND ? Boolean.FALSE : operator == OpType.OP_OR ? Boolean.TRUE : null;
        if (decisive != null && (decisive.equals(left) || decisive.equals(right))) {
            return decisive;
        }
        if (left == Truth.UNDECIDED || right == Truth.UNDECIDED) {
            return Truth.UNDECIDED;
        }
        // Pig leaves casts out of the filter that it hands over, and one can make null of 'x', or '1' of '01'.
        if (operator == OpType.OP_NULL) {
            if (left instanceof String) {
                return Truth.UNDECIDED;
            }
            return left == null;
        }
        if (left == null || right == null) {
            return null;
        }
        if (!left.equals(right) && unpadded(left).equals(unpadded(right))) {
            return Truth.UNDECIDED;
        }
        boolean needsTruth = decisive != null || operator == OpType.OP_NOT;
        if (left.getClass() != right.getClass() || (needsTruth && !(left instanceof Boolean))) {
            return Truth.UNDECIDED;
        }
        int order = ((Comparable<Object>) left).compareTo(right);
        switch (operator) {
            case OP_AND: case OP_OR: return left;
            case OP_NOT: return !(Boolean) left;
            case OP_EQ: return order == 0;
            case OP_NE: return order != 0;
            case OP_LT: return order < 0;
            case OP_LE: return order <= 0;
            case OP_GT: return order > 0;
            case OP_GE: return order >= 0;
            default: return left instanceof String ? ((String) left).matches((String) right) : Truth.UNDECIDED;
        }
    }

    private static Object unpadded(Object value) {
        return value instanceof String ? ((String) value).replaceFirst("^0+(?=\\d+$)", "") : value;
    }

    private static void descend(FileSystem files, Path folder, Map<String, Byte> columns) throws IOException {
        for (FileStatus child : files.listStatus(folder)) {
            if (child.isDirectory() && note(child.getPath().getName(), columns)) {
                descend(files, child.getPath(), columns);
            }
        }
    }

    private static boolean note(String folder, Map<String, Byte> columns) {
        Matcher parts = FOLDER.matcher(folder);
        if (parts.matches()) {
            String value = decode(parts.group(2));
            columns.putIfAbsent(parts.group(1), DataType.INTEGER);
            if (value != null && !NUMBER.matcher(value).matches()) {
                columns.put(parts.group(1), DataType.CHARARRAY);
            }
        }
        return parts.matches();
    }

    /** Hive and Spark write %3A for a colon, and so on. */
    private static String decode(String value) {
        try {
            String escaped = value.replace("+", "%2B").replaceAll("%(?!\\p{XDigit}{2})", "%25");
            return value.isEmpty() || value.equals(HIVE_NULL) ? null : URLDecoder.decode(escaped, "UTF-8");
        } catch (IOException impossible) {
            throw new AssertionError(impossible);
        }
    }

    /** How many leading folders all the patterns share, with no glob among them. */
    private static int fixedDepth(String[] patterns) {
        List<String> shared = segments(new Path(patterns[0]));
        for (String pattern : patterns) {
            List<String> folders = segments(new Path(pattern));
            int depth = 0;
            while (depth < Math.min(shared.size(), folders.size()) && shared.get(depth).equals(folders.get(depth))
                    && !GLOB.matcher(folders.get(depth)).find()) {
                depth++;
            }
            shared = shared.subList(0, depth);
        }
        return shared.size();
    }

    private static List<String> segments(Path path) {
        return new ArrayList<>(Arrays.asList(path.toUri().getPath().split("/")));
    }
}
