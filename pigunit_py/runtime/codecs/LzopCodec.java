package com.hadoop.compression.lzo;

public class LzopCodec extends io.airlift.compress.lzo.LzopCodec {}
