package org.apache.hadoop.io.compress;

import io.airlift.compress.hadoop.CodecAdapter;
import io.airlift.compress.hadoop.HadoopInputStream;
import io.airlift.compress.snappy.SnappyHadoopStreams;
import java.io.InputStream;

public class SnappyCodec extends CodecAdapter {
    public SnappyCodec() {
        super(conf -> new SnappyHadoopStreams(Blocks.size(conf, "snappy")) {
            @Override
            public HadoopInputStream createInputStream(InputStream in) {
                return super.createInputStream(Blocks.checked(in, "snappy"));
            }
        });
    }
}
