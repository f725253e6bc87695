package org.apache.hadoop.io.compress;

import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.io.UncheckedIOException;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.conf.Configuration;

/** Hadoop's own format for LZ4 and Snappy. It has no signature: a block starts with two lengths, of 4 bytes each. */
final class Blocks {
    static int size(Optional<Configuration> conf, String codec) {
        return conf.map(it -> it.getInt("io.compression.codec." + codec + ".buffersize", 256 << 10)).orElse(256 << 10);
    }

    /** In any other format, the second length reads as hundreds of megabytes, which the codec would allocate. */
    static InputStream checked(InputStream raw, String codec) {
        byte[] head = new byte[5];
        PushbackInputStream in = new PushbackInputStream(raw, head.length);
        try {
            in.unread(head, 0, IOUtils.read(in, head));
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        if (head[4] != 0) {
            throw new IllegalArgumentException(
                "this is not Hadoop's " + codec + " format. If the " + codec + " command wrote it, unpack it first");
        }
        return in;
    }
}
