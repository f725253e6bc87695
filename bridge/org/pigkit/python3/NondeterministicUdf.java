package org.pigkit.python3;

/** For {@code deterministic=False}. It needs a class of its own, because Pig looks only for this annotation. */
@org.apache.pig.builtin.Nondeterministic
public final class NondeterministicUdf extends Udf {
    public NondeterministicUdf(String... definition) {
        super(definition);
    }

    public NondeterministicUdf() {}
}
