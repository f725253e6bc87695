import org.apache.pig.CollectableLoadFunc;
import org.apache.pig.builtin.PigStorage;

/** GROUP ... USING 'collected' needs a loader that promises to keep each key in one split. One small file does. */
public class Collected extends PigStorage implements CollectableLoadFunc {
    @Override
    public void ensureAllKeyInstancesInSameSplit() {}
}
