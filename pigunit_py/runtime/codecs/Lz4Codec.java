package org.apache.hadoop.io.compress;

import io.airlift.compress.hadoop.CodecAdapter;
import io.airlift.compress.hadoop.HadoopInputStream;
import io.airlift.compress.lz4.Lz4HadoopStreams;
import java.io.InputStream;

public class Lz4Codec extends CodecAdapter {
    public Lz4Codec() {
        super(conf -> new Lz4HadoopStreams(Blocks.size(conf, "lz4")) {
            @Override
            public HadoopInputStream createInputStream(InputStream in) {
                return super.createInputStream(Blocks.checked(in, "lz4"));
            }
        });
    }
}
