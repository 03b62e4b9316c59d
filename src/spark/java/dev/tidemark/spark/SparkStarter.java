package dev.tidemark.spark;

import dev.tidemark.TidemarkException;
import dev.tidemark.run.Engine;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;

/** Starts the Spark application. Its defaults do not override the user's properties or {@code spark-submit} options. */
public final class SparkStarter implements Engine.Spark {
    private static final String REDACTION = "spark.redaction.regex";

    @Override
    public Engine start(@Nullable String master, int connections, boolean showsProgress) {
        SparkConf settings = new SparkConf().setIfMissing("spark.app.name", "tidemark");
        if (master != null) {
            settings.setMaster(master);
        }
        if (!settings.contains("spark.master")) {
            throw TidemarkException.input("--engine spark needs --master, such as --master 'local[2]'.");
        }
        if (settings.get("spark.master").startsWith("local")) {
            settings.setIfMissing("spark.driver.host", "127.0.0.1")
                    .setIfMissing("spark.driver.bindAddress", "127.0.0.1");
        }
        if (!settings.contains("spark.submit.deployMode")) {
            settings.setIfMissing("spark.ui.enabled", "false")
                    .setIfMissing("spark.ui.showConsoleProgress", Boolean.toString(showsProgress))
                    .setIfMissing("spark.jars", String.join(",", JavaSparkContext.jarOfClass(SparkStarter.class)));
        }
        // Spark's pages and event log show the command line, which may hold a URL with a password.
        settings.set(
                REDACTION, "(?i:postgres(ql)?:)|" + settings.get(REDACTION, "(?i)secret|password|token|access[.]?key"));
        return new SparkEngine(SparkEngine.explaining(() -> new JavaSparkContext(settings)), connections);
    }
}
