package org.pigkit.engine;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import org.apache.pig.impl.PigContext;

/**
 * The parent of one test's class loader. Once the test has registered pigkit.jar, this gives it the classes
 * that earlier tests loaded and Java has already compiled. A test that forgets REGISTER fails as on real Pig.
 */
public class WarmLibrary extends ClassLoader {
    private final URLClassLoader library;

    /** @param library loads pigkit.jar and nothing else, and serves every test */
    public WarmLibrary(URLClassLoader library) {
        super(library.getParent());
        this.library = library;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        if (name.startsWith("org.pigkit.")) {
            for (URL registered : ((URLClassLoader) PigContext.getClassLoader()).getURLs()) {
                if (isSameFile(registered, library.getURLs()[0])) {
                    return library.loadClass(name);
                }
            }
        }
        throw new ClassNotFoundException(name);
    }

    private static boolean isSameFile(URL one, URL other) {
        try {
            return new File(one.toURI()).getCanonicalFile().equals(new File(other.toURI()).getCanonicalFile());
        } catch (IOException | URISyntaxException | IllegalArgumentException notALocalFile) {
            return false;
        }
    }
}
