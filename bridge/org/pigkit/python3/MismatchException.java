package org.pigkit.python3;

import java.util.Arrays;

/** A call's arguments are not of the types that the function's hints allow. */
public final class MismatchException extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final String LOGICAL = "org.apache.pig.newplan.logical.";

    /** Pig's id for the call. */
    public final String signature;

    MismatchException(String message, String signature) {
        super(message);
        this.signature = signature;
    }

    /**
     * Whether Pig is in the last step of validating a plan, where it asks for each schema again. Until its type checker
     * has run, `n * 1.5` is an int, and every SUM and MAX is a double.
     */
    static boolean areTypesFinal() {
        String stack = Arrays.toString(new Throwable().getStackTrace());
        return stack.contains(LOGICAL + "relational.LogicalPlan.validate")
            && stack.contains(LOGICAL + "optimizer.SchemaResetter")
            && !stack.contains(LOGICAL + "visitor.");
    }
}
