package org.pigkit.plan;

import java.util.Collections;
import java.util.List;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PhysicalOperator;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.expressionOperators.ExpressionOperator;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.plans.PhyPlanVisitor;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.plan.VisitorException;

/** What Pig asks of every operator that batching adds to a plan or to an expression. */
abstract class AddedOperator extends ExpressionOperator {
    private static final long serialVersionUID = 1;

    AddedOperator(PhysicalOperator neighbour) {
        super(Batching.keyBeside(neighbour));
        alias = neighbour.getAlias();
    }

    @Override
    public void visit(PhyPlanVisitor visitor) throws VisitorException {}

    @Override
    protected List<ExpressionOperator> getChildExpressions() {
        return Collections.emptyList();
    }

    @Override
    public boolean supportsMultipleInputs() {
        return false;
    }

    @Override
    public String name() {
        return getAliasString() + "pigkit's " + getClass().getSimpleName() + " - " + mKey;
    }

    @Override
    public Tuple illustratorMarkup(Object in, Object out, int index) {
        return (Tuple) out;
    }
}
