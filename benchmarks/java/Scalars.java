import java.io.IOException;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.pig.EvalFunc;
import org.apache.pig.FilterFunc;
import org.apache.pig.data.Tuple;

/** The peers of the scalar functions in python3_files.py, as a Java programmer would write them. */
public final class Scalars {
    private Scalars() {}

    public static class slug extends EvalFunc<String> {
        @Override
        public String exec(Tuple input) throws IOException {
            String title = (String) input.get(0);
            return title == null ? null : String.join("-", title.toLowerCase(Locale.ROOT).split(" "));
        }
    }

    public static class check_digit extends EvalFunc<Integer> {
        @Override
        public Integer exec(Tuple input) throws IOException {
            String code = (String) input.get(0);
            if (code == null) {
                return null;
            }
            int total = 0;
            for (int place = 0; place < code.length(); place++) {
                total += Character.digit(code.charAt(place), 10) * (place % 2 == 0 ? 3 : 1);
            }
            return Math.floorMod(-total, 10);
        }
    }

    public static class mentions_order extends FilterFunc {
        private static final Pattern ORDER = Pattern.compile("\\b[A-Z]{2}-[0-9]{4}\\b");

        @Override
        public Boolean exec(Tuple input) throws IOException {
            String note = (String) input.get(0);
            return note != null && ORDER.matcher(note).find();
        }
    }

    public static class monthly_payment extends EvalFunc<Double> {
        @Override
        public Double exec(Tuple input) throws IOException {
            Double amount = (Double) input.get(0), percent = (Double) input.get(1);
            Integer months = (Integer) input.get(2);
            if (amount == null || percent == null || months == null) {
                return null;
            }
            double rate = percent / 1200;
            return amount * rate / (1 - Math.pow(1 + rate, -months));
        }
    }

    public static class is_leap_year extends FilterFunc {
        @Override
        public Boolean exec(Tuple input) throws IOException {
            Integer year = (Integer) input.get(0);
            return year != null && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        }
    }
}
