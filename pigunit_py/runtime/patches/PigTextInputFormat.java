package org.apache.pig.backend.hadoop.executionengine.mapReduceLayer;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;
import org.apache.pig.backend.hadoop.executionengine.util.MapRedUtil;

/** Takes the place of Pig's class of this name, which reads a compressed file as text if no codec claims its name. */
public class PigTextInputFormat extends TextInputFormat {
    // A pattern for a file's first bytes, and what to say of it.
    private static final String[][] NOT_TEXT = {
        {"\\x1f\\x8b\\x08", "gzip data, so its name must end in .gz"},
        {"BZh\\d1AY&SY", "bzip2 data, so its name must end in .bz2"},
        {"\\x28\\xb5\\x2f\\xfd", "zstd data, so its name must end in .zst"},
        {"\\x89LZO\\x00", "lzop data, so its name must end in .lzo, and Hadoop needs LzopCodec"},
        {"\\x04\\x22\\x4d\\x18|\\xff\\x06\\x00\\x00sNaPpY|\\xfd7zXZ\\x00|PK\\x03\\x04",
            "lz4, framed Snappy, xz or zip data, which Hadoop cannot read; unpack it"},
    };

    @Override
    protected List<FileStatus> listStatus(JobContext job) throws IOException {
        Configuration conf = job.getConfiguration();
        List<FileStatus> files = MapRedUtil.getAllFileRecursively(super.listStatus(job), conf);
        CompressionCodecFactory codecs = new CompressionCodecFactory(conf);
        for (FileStatus file : files) {
            if (codecs.getCodec(file.getPath()) == null) {
                requireText(file.getPath(), conf);
            }
        }
        return files;
    }

    private static void requireText(Path file, Configuration conf) throws IOException {
        if (file.getName().matches(".*\\.lzo\\.index(\\.tmp)?")) {  // it has no mark, only offsets
            throw new IOException(file + ": this is an LZO index, which Pig would load as rows; LOAD only '*.lzo'");
        }
        byte[] head = new byte[10];
        try (InputStream in = file.getFileSystem(conf).open(file)) {
            String start = new String(head, 0, IOUtils.read(in, head), "ISO-8859-1");
            for (String[] format : NOT_TEXT) {
                if (start.matches("(?s)(" + format[0] + ").*")) {
                    throw new IOException(file + ": this is " + format[1]);
                }
            }
        }
    }
}
