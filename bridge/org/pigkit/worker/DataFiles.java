package org.pigkit.worker;

import java.io.File;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.pig.impl.util.UDFContext;

/** The files that a Python file asked `pigkit.data_file` for. */
public final class DataFiles {
    /** The Shipment of each file, by Python's key for it. */
    private final Properties shipments;

    public DataFiles(String pythonFile) {
        shipments = UDFContext.getUDFContext().getUDFProperties(DataFiles.class, new String[] {pythonFile});
    }

    /** Takes what a worker found while Pig plans, and sends it to the tasks, along with pip's packages. */
    public void keep(Map<?, ?> found) throws IOException {
        for (Map.Entry<?, ?> file : found.entrySet()) {
            shipments.put(file.getKey(), Shipment.ofFile(new File((String) file.getValue())));
        }
        Packages.send();
    }

    public Map<Object, String> inTask() {
        Map<Object, String> paths = new HashMap<>();
        shipments.forEach((key, shipment) -> paths.put(key, ((Shipment) shipment).find().getPath()));
        return paths;
    }
}
