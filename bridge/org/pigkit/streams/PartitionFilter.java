package org.pigkit.streams;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;
import org.apache.pig.Expression.OpType;
import org.apache.pig.Expression;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.expressionOperators.PORegexp;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.expressionOperators.regex.RegexInit;
import org.apache.pig.builtin.ToDate;
import org.apache.pig.impl.plan.OperatorKey;

/**
 * Finds the files in which no row can pass a FILTER. Pig still filters the rows of the others.
 *
 * <p>Pig leaves the casts out of the filter that it hands over. So each part of the filter is worked out as
 * the set of results that it could have under any casts, and a file is left out only if `true` is not in the set.
 */
public final class PartitionFilter {
    public static final List<OpType> OPERATORS = Arrays.asList(OpType.OP_EQ, OpType.OP_NE, OpType.OP_LT, OpType.OP_LE,
        OpType.OP_GT, OpType.OP_GE, OpType.OP_MATCH, OpType.OP_NULL, OpType.OP_NOT, OpType.OP_AND, OpType.OP_OR);

    private static final Set<Boolean> ANY_RESULT = new HashSet<>(Arrays.asList(true, false, null));

    private final List<?> filter;
    private final Map<String, Map<String, Object>> folders;
    private final Map<Map<String, Object>, Boolean> answers = new HashMap<>();

    /** `folders` gives the columns that each known folder sets, by the folder's name. */
    PartitionFilter(List<?> filter, Map<String, Map<String, Object>> folders) {
        this.filter = filter;
        this.folders = folders;
    }

    /**
     * The filter as nested lists, which unlike an Expression can travel with the job.
     *
     * <p>Pig turns the AS clause's names back into the loader's own, except under NOT and IS NULL. `ownNames`
     * does it there.
     */
    static List<Object> encode(Expression term, Map<String, String> ownNames, boolean isUnderUnary) {
        OpType operator = term.getOpType();
        if (term instanceof Expression.BinaryExpression) {
            Expression.BinaryExpression binary = (Expression.BinaryExpression) term;
            return Arrays.asList(operator,
                encode(binary.getLhs(), ownNames, isUnderUnary), encode(binary.getRhs(), ownNames, isUnderUnary));
        }
        if (term instanceof Expression.UnaryExpression) {
            return Arrays.asList(operator, encode(((Expression.UnaryExpression) term).getExpression(), ownNames, true));
        }
        if (term instanceof Expression.Column) {
            String name = ((Expression.Column) term).getName();
            return Arrays.asList(operator, isUnderUnary ? ownNames.get(name) : name);
        }
        Object value = ((Expression.Const) term).getValue();
        boolean isWhole = value instanceof Integer || value instanceof Long;
        return Arrays.asList(operator, isWhole || value instanceof String ? value : null);
    }

    boolean mayMatch(Path file) {
        Map<String, Object> known = new HashMap<>();
        for (String folder : InputFiles.segments(file.getParent())) {
            if (folders.containsKey(folder)) {
                known.putAll(folders.get(folder));
            } else if (folder.contains("=")) {
                known.clear();  // a folder that was not listed while Pig planned could set any column
            }
        }
        return answers.computeIfAbsent(known, row -> results(filter, row).contains(true));
    }

    private static Set<Boolean> results(List<?> term, Map<String, Object> known) {
        OpType operator = (OpType) term.get(0);
        if (operator == OpType.TERM_COL || operator == OpType.TERM_CONST) {
            return ANY_RESULT;
        }
        List<?> left = (List<?>) term.get(1), right = (List<?>) term.get(term.size() - 1);
        Set<Boolean> results = new HashSet<>();
        switch (operator) {
            case OP_NULL:  // a cast can make null of any value
                return isNull(left, known) ? Collections.singleton(true) : ANY_RESULT;
            case OP_NOT:
                results(left, known).forEach(result -> results.add(result == null ? null : !result));
                return results;
            case OP_AND:
            case OP_OR:
                Boolean decisive = operator == OpType.OP_OR;
                Set<Boolean> rights = results(right, known);
                for (Boolean first : results(left, known)) {
                    for (Boolean second : rights) {
                        boolean isDecided = decisive.equals(first) || decisive.equals(second);
                        results.add(isDecided ? decisive : first == null ? null : second);
                    }
                }
                return results;
            default:
                return comparisons(operator, left, right, known);
        }
    }

    private static boolean isNull(List<?> term, Map<String, Object> known) {
        return term.get(0) == OpType.TERM_COL && known.containsKey(term.get(1)) && known.get(term.get(1)) == null;
    }

    /** Decides only comparisons of a column with a constant, since only a constant shows the type that Pig uses. */
    private static Set<Boolean> comparisons(OpType operator, List<?> left, List<?> right, Map<String, Object> known) {
        if (isNull(left, known) || isNull(right, known)) {
            return Collections.singleton(null);
        }
        boolean isReversed = left.get(0) == OpType.TERM_CONST && operator != OpType.OP_MATCH;
        List<?> column = isReversed ? right : left, other = isReversed ? left : right;
        if (column.get(0) != OpType.TERM_COL || other.get(0) != OpType.TERM_CONST) {
            return ANY_RESULT;
        }
        Object value = known.get(column.get(1)), constant = other.get(1);
        Set<Boolean> results = new HashSet<>(Collections.singleton(null));  // as when a cast fails
        if (value instanceof Number && constant instanceof Number) {
            for (Number cast : afterCasts(((Number) value).longValue())) {
                if (cast instanceof Integer || cast instanceof Long) {
                    int order = Long.compare(cast.longValue(), ((Number) constant).longValue());
                    results.add(holds(operator, isReversed ? -order : order));
                }
            }
        } else if (value instanceof String && constant instanceof String) {
            for (String cast : afterCasts((String) value)) {
                int order = Integer.signum(cast.compareTo((String) constant));
                results.add(operator == OpType.OP_MATCH ? matches(cast, (String) constant)
                    : holds(operator, isReversed ? -order : order));
            }
        } else {
            return ANY_RESULT;
        }
        return results;
    }

    /** Pig reads most patterns with a library of its own, in which a dot matches a line break too. */
    private static boolean matches(String text, String pattern) {
        RegexInit matcher = new RegexInit(new PORegexp(new OperatorKey()));
        matcher.setConstExpr(true);
        return matcher.match(text, pattern);
    }

    private static boolean holds(OpType operator, int order) {
        switch (operator) {
            case OP_EQ: return order == 0;
            case OP_NE: return order != 0;
            case OP_LT: return order < 0;
            case OP_LE: return order <= 0;
            case OP_GT: return order > 0;
            default: return order >= 0;
        }
    }

    /** Every value that some sequence of casts between numeric types can make of this number. */
    private static Set<Number> afterCasts(Number number) {
        Set<Number> found = new HashSet<>(Collections.singleton(number));
        for (int size = 0; size < found.size(); ) {
            size = found.size();
            for (Number each : new HashSet<>(found)) {
                found.addAll(Arrays.<Number>asList(
                    each.intValue(), each.longValue(), each.floatValue(), each.doubleValue()));
            }
        }
        return found;
    }

    /** What casts to another type and back can make of text, as `(chararray) (int)` makes '1' of '01'. */
    private static Set<String> afterCasts(String text) {
        Set<String> found = new HashSet<>(Collections.singleton(text));
        List<Supplier<Object>> casts = Arrays.asList(() -> Long.valueOf(text), () -> Double.valueOf(text),
            () -> new BigDecimal(text), () -> ToDate.extractDateTime(text),
            () -> text.matches("(?i)true|false") ? Boolean.valueOf(text) : text);
        for (Supplier<Object> cast : casts) {
            try {
                Object value = cast.get();
                found.add(String.valueOf(value));
                if (value instanceof Number) {
                    afterCasts((Number) value).forEach(number -> found.add(number.toString()));
                }
            } catch (IllegalArgumentException notOfThatType) {
                // Pig's cast gives null.
            }
        }
        return found;
    }
}
