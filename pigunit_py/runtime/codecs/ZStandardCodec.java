package org.apache.hadoop.io.compress;

public class ZStandardCodec extends io.airlift.compress.zstd.ZstdCodec {}
