package org.apache.hadoop.io.compress;

/** Its name before Hadoop 0.20, which hadoop-lzo also keeps. */
public class LzoCodec extends com.hadoop.compression.lzo.LzoCodec {}
