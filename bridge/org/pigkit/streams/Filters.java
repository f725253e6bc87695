package org.pigkit.streams;

import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.pig.backend.hadoop.executionengine.HExecutionEngine;
import org.apache.pig.builtin.Assert;
import org.apache.pig.data.DataType;
import org.apache.pig.newplan.Operator;
import org.apache.pig.newplan.logical.expression.BinaryExpression;
import org.apache.pig.newplan.logical.expression.ConstantExpression;
import org.apache.pig.newplan.logical.expression.LogicalExpression;
import org.apache.pig.newplan.logical.expression.ProjectExpression;
import org.apache.pig.newplan.logical.expression.UnaryExpression;
import org.apache.pig.newplan.logical.expression.UserFuncExpression;
import org.apache.pig.newplan.logical.relational.LOFilter;
import org.apache.pig.newplan.logical.relational.LOLoad;
import org.apache.pig.tools.pigstats.ScriptState;
import org.joda.time.DateTime;

/**
 * Reads the FILTER that follows a LOAD from Pig's optimized plan, as the steps that pigkit/streams/predicates.py
 * takes. The form that Pig offers to a loader leaves out casts, and so may mean something else.
 */
final class Filters {
    private Filters() {}

    /** No steps unless a FILTER alone gets the rows of the LOAD with this signature, which gives `columns`. */
    static List<Object> after(String signature, List<String> columns) throws IOException {
        List<Object> steps = new ArrayList<>();
        HExecutionEngine engine = (HExecutionEngine) ScriptState.get().getPigContext().getExecutionEngine();
        Map<Operator, ?> operators = engine.getLogToPhyMap();  // null if the thread has a later, idle PigServer
        for (Operator each : operators == null ? Collections.<Operator>emptySet() : operators.keySet()) {
            if (each instanceof LOLoad && signature.equals(((LOLoad) each).getSignature())) {
                List<Operator> next = each.getPlan().getSuccessors(each);
                if (next != null && next.size() == 1 && next.get(0) instanceof LOFilter) {
                    add((LogicalExpression) ((LOFilter) next.get(0)).getFilterPlan().getSources().get(0), columns, steps);
                    break;
                }
            }
        }
        return steps;
    }

    private static void add(LogicalExpression term, List<String> columns, List<Object> steps) throws IOException {
        String kind = "Unknown";
        Object detail = null;
        if (term instanceof BinaryExpression) {
            add(((BinaryExpression) term).getLhs(), columns, steps);
            if (needsEveryRow(((BinaryExpression) term).getLhs())) {
                steps.add(Arrays.asList(kind, DataType.findTypeName(term.getType()), null));
            } else {
                add(((BinaryExpression) term).getRhs(), columns, steps);
            }
            kind = term.getName();
        } else if (term instanceof UnaryExpression) {
            add(((UnaryExpression) term).getExpression(), columns, steps);
            kind = term.getName();
        } else if (term instanceof ProjectExpression && !((ProjectExpression) term).isRangeOrStarProject()) {
            kind = "Column";
            detail = columns.get(((ProjectExpression) term).getColNum());
        } else if (term instanceof ConstantExpression) {
            detail = comparable(((ConstantExpression) term).getValue());
            kind = detail == null ? kind : "Constant";
        }
        steps.add(Arrays.asList(kind, DataType.findTypeName(term.getType()), detail));
    }

    /** Pig merges an ASSERT, or a FILTER whose function has a memory, with the next FILTER. That must hide no row from them. */
    private static boolean needsEveryRow(Operator term) throws IOException {
        UserFuncExpression call = term instanceof UserFuncExpression ? (UserFuncExpression) term : null;
        boolean needs = call != null && (Assert.class.getName().equals(call.getFuncSpec().getClassName()) || !call.isDeterministic());
        List<Operator> operands = term.getPlan().getSuccessors(term);
        for (Operator operand : operands == null ? Collections.<Operator>emptyList() : operands) {
            needs |= needsEveryRow(operand);
        }
        return needs;
    }

    /** Null for a constant with which Python would not compare as Java does. */
    private static Object comparable(Object value) {
        if (value instanceof String) {  // Java orders text by UTF-16 units, and others by code points
            return ((String) value).chars().allMatch(unit -> unit < Character.MIN_SURROGATE) ? value : null;
        }
        if (value instanceof DateTime) {
            return ((DateTime) value).getMillis();
        }
        return value instanceof BigDecimal ? value.toString() : value instanceof Number || value instanceof Boolean ? value : null;
    }
}
