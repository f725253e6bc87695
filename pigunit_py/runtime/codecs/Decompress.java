package org.pigkit;

import java.io.FileInputStream;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.io.compress.CompressionCodec;

/** Given a codec's class and a file, prints the file's content. */
public final class Decompress {
    public static void main(String[] arguments) throws Exception {
        CompressionCodec codec = (CompressionCodec) Class.forName(arguments[0]).getConstructor().newInstance();
        try {
            IOUtils.copy(codec.createInputStream(new FileInputStream(arguments[1])), System.out, 1 << 16);
        } catch (Exception error) {
            System.err.println(error);
            System.exit(1);
        }
    }
}
