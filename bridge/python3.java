import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Map;
import org.apache.pig.impl.PigContext;
import org.apache.pig.scripting.ScriptEngine;
import org.apache.pig.tools.pigstats.PigStats;

/**
 * {@code REGISTER 'file.py' USING python3}. Pig looks for a class of that very name on its launch class path.
 *
 * <p>This class may be alone on that class path. So it registers the pigkit.jar beside its own jar, and reaches that
 * jar's classes only by reflection.
 */
public class python3 extends ScriptEngine {
    private static final String REGISTRAR = "org.pigkit.python3.Registrar";

    @Override
    public void registerFunctions(String path, String namespace, PigContext pig) throws IOException {
        try {
            if (PigContext.getClassLoader().getResource(REGISTRAR.replace('.', '/') + ".class") == null) {
                File ownJar = new File(python3.class.getProtectionDomain().getCodeSource().getLocation().toURI());
                pig.addJar(new File(ownJar.getParentFile(), "pigkit.jar").getPath());
            }
            PigContext.resolveClassName(REGISTRAR)
                .getMethod("register", String.class, String.class, PigContext.class)
                .invoke(null, path, namespace, pig);
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof IOException ? (IOException) e.getCause() : new IOException(e.getCause());
        } catch (ReflectiveOperationException | URISyntaxException e) {
            throw new IOException(e);
        }
    }

    @Override
    protected Map<String, List<PigStats>> main(PigContext pig, String script) throws IOException {
        throw new IOException("Python 3 gives functions to a script, and cannot be the script. Use Jython for that");
    }

    @Override
    protected String getScriptingLang() {
        return "python3";
    }

    @Override
    protected Map<String, Object> getParamsFromVariables() {
        throw new UnsupportedOperationException();
    }
}
