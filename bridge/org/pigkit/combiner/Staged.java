package org.pigkit.combiner;

import org.apache.pig.Algebraic;

/**
 * An aggregate whose later stages are its nested classes Intermediate and Final.
 *
 * <p>Pig gives each stage DEFINE's arguments, and also constructs each with none.
 */
public interface Staged extends Algebraic {
    @Override
    default String getInitial() {
        return InitialStage.class.getName();
    }

    @Override
    default String getIntermed() {
        return getClass().getName() + "$Intermediate";
    }

    @Override
    default String getFinal() {
        return getClass().getName() + "$Final";
    }
}
