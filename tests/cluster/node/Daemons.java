import java.lang.reflect.Method;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;

/** Runs Hadoop's own daemons in one JVM, until its standard input ends. */
public class Daemons {
    public static void main(String[] none) throws Exception {
        DefaultMetricsSystem.setMiniClusterMode(true);
        Configuration.addDefaultResource("hdfs-site.xml");
        Class<?> nameNode = Class.forName("org.apache.hadoop.hdfs.server.namenode.NameNode");
        nameNode.getMethod("format", Configuration.class).invoke(null, new Configuration());
        nameNode.getConstructor(Configuration.class).newInstance(new Configuration());
        Object dataNode = Class.forName("org.apache.hadoop.hdfs.server.datanode.DataNode")
            .getMethod("createDataNode", String[].class, Configuration.class)
            .invoke(null, none, new Configuration());
        start("org.apache.hadoop.yarn.server.resourcemanager.ResourceManager");
        start("org.apache.hadoop.yarn.server.nodemanager.NodeManager");
        start("org.apache.hadoop.mapreduce.v2.hs.JobHistoryServer");
        Method isUp = dataNode.getClass().getMethod("isDatanodeFullyStarted");
        while (!(Boolean) isUp.invoke(dataNode)) {
            Thread.sleep(50);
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
