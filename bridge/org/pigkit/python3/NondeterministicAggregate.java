package org.pigkit.python3;

/** For {@code deterministic=False}. It needs a class of its own, because Pig looks only for this annotation. */
@org.apache.pig.builtin.Nondeterministic
public final class NondeterministicAggregate extends Aggregate {
    public NondeterministicAggregate(String... definition) {
        super(definition);
    }

    public NondeterministicAggregate() {}

    @Override
    public String getIntermed() {
        return Intermediate.class.getName();
    }

    @Override
    public String getFinal() {
        return Final.class.getName();
    }
}
