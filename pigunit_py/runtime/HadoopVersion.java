package org.pigkit;

/** Pig 0.17 needs Hive 1, which refuses to start on a Hadoop later than 2. Its copy asks this class instead. */
public final class HadoopVersion {
    public static String getVersion() {
        return "2.7.3";
    }
}
