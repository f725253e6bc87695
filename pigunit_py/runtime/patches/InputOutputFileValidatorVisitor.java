package org.apache.pig.newplan.logical.visitor;

import java.net.URL;
import java.net.URLClassLoader;
import org.apache.pig.impl.PigContext;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.newplan.OperatorPlan;
import org.apache.pig.newplan.PlanVisitor;
import org.pigkit.run.Stores;

/**
 * Takes the place of Pig's class of this name, by coming first on the class path, and then calls it.
 *
 * <p>Every plan passes through here with its parameters and macros expanded, just before Pig refuses to store into
 * a folder that exists. Pig offers no hook that early.
 */
public class InputOutputFileValidatorVisitor extends PlanVisitor {
    private static final PigsJar PIGS_JAR = new PigsJar();

    private final PigContext context;

    public InputOutputFileValidatorVisitor(OperatorPlan plan, PigContext context) {
        super(plan, null);
        this.context = context;
    }

    @Override
    public void visit() throws FrontendException {
        Stores.prepare(plan);
        PIGS_JAR.validator(plan, context).visit();
    }

    private static final class PigsJar extends URLClassLoader {
        private Class<?> original;

        PigsJar() {
            super(new URL[] {PigContext.class.getProtectionDomain().getCodeSource().getLocation()},
                    PigContext.class.getClassLoader());
        }

        synchronized PlanVisitor validator(OperatorPlan plan, PigContext context) throws FrontendException {
            try {
                if (original == null) {
                    original = findClass(InputOutputFileValidatorVisitor.class.getName());
                }
                return (PlanVisitor) original.getConstructor(OperatorPlan.class, PigContext.class)
                        .newInstance(plan, context);
            } catch (ReflectiveOperationException error) {
                throw new FrontendException("This Pig checks a STORE in a way that pigkit does not know", error);
            }
        }
    }
}
