package org.pigkit.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.FileUtils;

/** A worker that pigkit/worker/forking.py makes. It is no child of the JVM, so its pipes are named ones. */
final class Forked extends Process {
    private final OutputStream stdin;
    private final InputStream stdout, stderr;
    private final int id;
    private final CountDownLatch ended = new CountDownLatch(1);
    private int status = -1;

    Forked(Process server) throws IOException {
        File folder = Files.createTempDirectory("worker").toFile();
        try {
            server.getOutputStream().write(folder.getPath().getBytes(UTF_8));
            server.getOutputStream().flush();
            for (int said; (said = server.getInputStream().read()) != 0; ) { // a wrapper script may print first
                if (said < 0) {
                    throw new IOException("the fork server has ended");
                }
            }
            stdin = new FileOutputStream(new File(folder, "0"));
            stdout = new BufferedInputStream(new FileInputStream(new File(folder, "1")));
            stderr = new FileInputStream(new File(folder, "2"));
            DataInputStream news = new DataInputStream(new FileInputStream(new File(folder, "3")));
            id = news.readInt();
            Worker.inBackground("reaper", () -> awaitStatus(news));
        } finally {
            FileUtils.deleteQuietly(folder);
        }
    }

    private void awaitStatus(InputStream pipe) {
        try (InputStream news = pipe) {
            status = news.read();
        } catch (IOException unknown) {
            // The status stays -1.
        }
        ended.countDown();
    }

    @Override
    public OutputStream getOutputStream() {
        return stdin;
    }

    @Override
    public InputStream getInputStream() {
        return stdout;
    }

    @Override
    public InputStream getErrorStream() {
        return stderr;
    }

    @Override
    public int waitFor() throws InterruptedException {
        ended.await();
        return status;
    }

    @Override
    public boolean waitFor(long time, TimeUnit unit) throws InterruptedException {
        return ended.await(time, unit);
    }

    @Override
    public int exitValue() {
        if (ended.getCount() > 0) {
            throw new IllegalThreadStateException("the worker is running");
        }
        return status;
    }

    @Override
    public void destroy() {
        try {
            if (isAlive()) {
                new ProcessBuilder("sh", "-c", "kill -9 " + id).start(); // Java 8 kills only its own children
            }
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
