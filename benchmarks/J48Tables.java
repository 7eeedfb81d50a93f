import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import weka.classifiers.trees.J48;
import weka.core.Attribute;
import weka.core.FastVector;
import weka.core.Instance;
import weka.core.Instances;

/**
 * Times Weka 3.6's J48 on the tables of a file, each a line of rows of 0 and 1 with the class last.
 * Prints the CPU seconds of the best of three passes, then each table's rows that are called 1.
 */
public class J48Tables {
    public static void main(String[] arguments) throws Exception {
        List<Instances> tables = new ArrayList<>();
        for (String line : Files.readAllLines(Path.of(arguments[0]))) {
            tables.add(table(line.split(" ")));
        }
        J48[] trees = new J48[tables.size()];
        double best = Double.POSITIVE_INFINITY;
        for (int pass = 0; pass < 3; pass++) {
            long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            for (int each = 0; each < trees.length; each++) {
                trees[each] = new J48();
                trees[each].setSubtreeRaising(false);
                trees[each].buildClassifier(tables.get(each));
            }
            long end = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            best = Math.min(best, (end - start) / 1e9);
        }
        System.out.println(best);
        for (int each = 0; each < trees.length; each++) {
            int called = 0;
            for (int row = 0; row < tables.get(each).numInstances(); row++) {
                called += (int) trees[each].classifyInstance(tables.get(each).instance(row));
            }
            System.out.println(called);
        }
    }

    private static Instances table(String[] rows) {
        FastVector values = new FastVector(), columns = new FastVector();
        values.addElement("0");
        values.addElement("1");
        for (int column = 0; column < rows[0].length(); column++) {
            columns.addElement(new Attribute("c" + column, values));
        }
        Instances table = new Instances("family", columns, rows.length);
        table.setClassIndex(columns.size() - 1);
        for (String row : rows) {
            table.add(new Instance(1, row.chars().mapToDouble(digit -> digit - '0').toArray()));
        }
        return table;
    }
}
