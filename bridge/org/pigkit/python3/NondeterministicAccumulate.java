package org.pigkit.python3;

/** For {@code deterministic=False}. It needs a class of its own, because Pig looks only for this annotation. */
@org.apache.pig.builtin.Nondeterministic
public final class NondeterministicAccumulate extends Accumulate {
    public NondeterministicAccumulate(String... definition) {
        super(definition);
    }

    public NondeterministicAccumulate() {}
}
