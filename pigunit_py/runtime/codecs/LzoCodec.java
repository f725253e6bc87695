package com.hadoop.compression.lzo;

public class LzoCodec extends io.airlift.compress.lzo.LzoCodec {}
