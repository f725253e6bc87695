import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Runs Hadoop's own daemons in one JVM, until its standard input ends. Each argument names a node's settings. */
public class Daemons {
    public static void main(String[] nodes) throws Exception {
        Thread.currentThread().setUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            Runtime.getRuntime().halt(1); // the daemons that did start would keep the JVM alive
        });
        DefaultMetricsSystem.setMiniClusterMode(true);
        Configuration.addDefaultResource("hdfs-site.xml");
        Class<?> nameNode = Class.forName("org.apache.hadoop.hdfs.server.namenode.NameNode");
        nameNode.getMethod("format", Configuration.class).invoke(null, new Configuration());
        nameNode.getConstructor(Configuration.class).newInstance(new Configuration());
        // The folders that an administrator would make.
        FileSystem files = FileSystem.newInstance(new Configuration());
        for (String shared : new String[] {"/tmp", "/tmp/hadoop-yarn/staging", "/tmp/hadoop-yarn/staging/history"}) {
            FileSystem.mkdirs(files, new Path(shared), new FsPermission((short) 01777));
        }
        FileSystem.mkdirs(files, new Path("/user/analyst"), new FsPermission((short) 0700));
        files.setOwner(new Path("/user/analyst"), "analyst", null);
        start("org.apache.hadoop.yarn.server.resourcemanager.ResourceManager");
        List<Object> dataNodes = new ArrayList<>();
        for (String node : nodes) {
            Configuration own = new YarnConfiguration();
            own.addResource(node);
            dataNodes.add(Class.forName("org.apache.hadoop.hdfs.server.datanode.DataNode")
                .getMethod("createDataNode", String[].class, Configuration.class)
                .invoke(null, new String[0], new Configuration(own)));
            Service manager = (Service) Class.forName("org.apache.hadoop.yarn.server.nodemanager.NodeManager")
                .getConstructor().newInstance();
            manager.init(own);
            manager.start();
        }
        start("org.apache.hadoop.mapreduce.v2.hs.JobHistoryServer");
        for (Object dataNode : dataNodes) {
            while (!(Boolean) dataNode.getClass().getMethod("isDatanodeFullyStarted").invoke(dataNode)) {
                Thread.sleep(50);
            }
        }
        System.out.println("ready");
        System.in.read();
        Runtime.getRuntime().halt(0);
    }

    /** These return once the daemon has started. */
    private static void start(String daemon) throws Exception {
        Class.forName(daemon).getMethod("main", String[].class).invoke(null, (Object) new String[0]);
    }
}
