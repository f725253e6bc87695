package org.apache.pig.impl.util;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.Base64;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.apache.commons.io.input.ClassLoaderObjectInputStream;

/**
 * Takes the place of Pig's class of this name (0.17 and 0.18), and reads and writes the very same text.
 *
 * <p>Each job passes its plans through here dozens of times. Pig's own has no buffer, and so calls zlib for every
 * few bytes.
 */
public class ObjectSerializer {
    public static String serialize(Serializable value) throws IOException {
        if (value == null) {
            return "";
        }
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        Deflater deflater = new Deflater(Deflater.BEST_COMPRESSION);
        try (OutputStream bytes = new BufferedOutputStream(new DeflaterOutputStream(packed, deflater));
                ObjectOutputStream objects = new ObjectOutputStream(bytes)) {
            objects.writeObject(value);
        } catch (Exception error) {
            throw new IOException("Serialization error: " + error.getMessage(), error);
        } finally {
            deflater.end();
        }
        return encodeBytes(packed.toByteArray());
    }

    public static Object deserialize(String text) throws IOException {
        if (text == null || text.isEmpty()) {
            return null;
        }
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        try (InputStream bytes = new BufferedInputStream(new InflaterInputStream(new ByteArrayInputStream(decodeBytes(text))));
                ObjectInputStream objects = new ClassLoaderObjectInputStream(loader, bytes)) {
            return objects.readObject();
        } catch (Exception error) {
            throw new IOException("Deserialization error: " + error.getMessage(), error);
        }
    }

    public static String encodeBytes(byte[] bytes) {
        return bytes == null ? null : Base64.getEncoder().encodeToString(bytes);
    }

    public static byte[] decodeBytes(String text) {
        return Base64.getMimeDecoder().decode(text);
    }
}
