package org.pigkit.engine;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hadoop.fs.Path;
import org.apache.pig.StoreFuncWrapper;
import org.apache.pig.builtin.PigStorage;

/** Stands in for a storer: writes text into the scratch folder, whatever table or URL the STORE names. */
public class CapturedRows extends StoreFuncWrapper {
    /** The STOREs' locations, as the script names them. The rows of the Nth go into the subfolder named N. */
    public static final List<String> LOCATIONS = new CopyOnWriteArrayList<>();

    private final String folder;

    public CapturedRows(String folder) {
        this.folder = folder;
        setStoreFunc(new PigStorage());
    }

    /** Pig asks once for each STORE. */
    @Override
    public String relToAbsPathForStoreLocation(String location, Path workingFolder) {
        synchronized (LOCATIONS) {
            LOCATIONS.add(location);
            return folder + "/" + (LOCATIONS.size() - 1);
        }
    }
}
