package org.pigkit.streams;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.Decompressor;
import org.apache.hadoop.io.compress.DecompressorStream;
import org.apache.hadoop.io.compress.DefaultCodec;

/** Reads gzip or deflate streams, and passes over zeros after one, as gzip does and Hadoop does not. */
final class Decompression extends DecompressorStream {
    private int filled;

    private Decompression(InputStream in, Decompressor decompressor) throws IOException {
        super(in, decompressor, 64 << 10);
    }

    static InputStream open(CompressionCodec codec, InputStream in) throws IOException {
        return codec instanceof DefaultCodec ? new Decompression(in, codec.createDecompressor())
            : codec.createInputStream(in);
    }

    @Override
    protected int decompress(byte[] bytes, int offset, int length) throws IOException {
        int count;
        while ((count = decompressor.decompress(bytes, offset, length)) == 0) {
            if (decompressor.needsDictionary()) {
                throw new IOException("the data was compressed with a dictionary");
            } else if (decompressor.finished()) {
                if (!startNextStream()) {
                    return -1;
                }
            } else if (decompressor.needsInput()) {
                if ((filled = getCompressedData()) < 0) {
                    throw new EOFException("the file ends in the middle of its compressed data");
                }
                decompressor.setInput(buffer, 0, filled);
            }
        }
        return count;
    }

    private boolean startNextStream() throws IOException {
        for (int at = filled - decompressor.getRemaining(); filled >= 0; at = 0, filled = getCompressedData()) {
            for (; at < filled; at++) {
                if (buffer[at] != 0) {
                    decompressor.reset();
                    decompressor.setInput(buffer, at, filled - at);
                    return true;
                }
            }
        }
        return false;
    }

    @Override
    public void close() throws IOException {
        decompressor.end();
        super.close();
    }
}
