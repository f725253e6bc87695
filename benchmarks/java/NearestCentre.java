import java.io.IOException;
import java.util.Arrays;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.Tuple;

/** The peer of a k-means round: what a Java programmer would write to use with Pig's COUNT and SUM. */
public class NearestCentre extends EvalFunc<Integer> {
    private final double[][] centres;

    public NearestCentre(String text) {
        centres = Arrays.stream(text.split("/"))
            .map(centre -> Arrays.stream(centre.split(",")).mapToDouble(Double::parseDouble).toArray())
            .toArray(double[][]::new);
    }

    @Override
    public Integer exec(Tuple input) throws IOException {
        Tuple point = (Tuple) input.get(0);
        double[] coordinates = new double[point.size()];
        for (int i = 0; i < coordinates.length; i++) {
            coordinates[i] = (Double) point.get(i);
        }
        int nearest = 0;
        double least = Double.POSITIVE_INFINITY;
        for (int index = 0; index < centres.length; index++) {
            double distance = 0;
            for (int i = 0; i < coordinates.length; i++) {
                double gap = coordinates[i] - centres[index][i];
                distance += gap * gap;
            }
            if (distance < least) {
                least = distance;
                nearest = index;
            }
        }
        return nearest;
    }
}
