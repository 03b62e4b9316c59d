package dev.tidemark.spark;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Expression;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Pipeline;
import dev.tidemark.definition.yaml.DefinitionReader;
import dev.tidemark.run.DiskScratch;
import dev.tidemark.run.SegmentWriter;
import dev.tidemark.run.Tuning;
import dev.tidemark.store.Build;
import dev.tidemark.store.Database;
import dev.tidemark.store.DatabaseUrl;
import dev.tidemark.store.catalog.Run;
import dev.tidemark.store.catalog.RunOrder;
import dev.tidemark.store.input.Cut;
import dev.tidemark.store.result.Layout;
import dev.tidemark.store.result.Shape;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** What every task of a run knows. It travels inside the tasks, so no setting or command line holds the login. */
final class Job implements Serializable {
    private final DatabaseUrl url;
    private final String source;
    private final Map<String, List<Expression>> expressions = new HashMap<>();
    private final String name;
    private final int layoutId;
    private final String tzdata = Build.tzdataVersion();
    private transient @Nullable Pipeline pipeline;

    final int runId;
    final Cut cut;
    final boolean finish;
    final int partitions;

    Job(DatabaseUrl url, Run run, RunOrder order, int partitions) {
        this.url = url;
        this.partitions = partitions;
        source = order.version().definition().source();
        order.version().definition().pipelines().forEach((each, stated) -> expressions.put(each, stated.expressions()));
        name = order.pipeline().name();
        layoutId = order.layout().id();
        pipeline = order.pipeline();
        runId = run.id();
        cut = order.cut();
        finish = order.finish();
    }

    Pipeline pipeline() {
        if (pipeline == null) {
            if (!tzdata.equals(Build.tzdataVersion())) {
                throw TidemarkException.system("An executor has the time-zone data " + Build.tzdataVersion()
                        + ", and the driver " + tzdata + ", so their results could differ. Give them the same JDK.");
            }
            Map<String, Iterator<Expression>> left = new HashMap<>();
            expressions.forEach((each, compiled) -> left.put(each, compiled.iterator()));
            pipeline = DefinitionReader.read(
                            "definition",
                            source,
                            (each, text, scope) ->
                                    requireNonNull(left.get(each)).next())
                    .pipeline(name);
        }
        return pipeline;
    }

    Input input(String inputName) {
        return pipeline().inputs().stream()
                .filter(input -> input.name().equals(inputName))
                .findFirst()
                .orElseThrow();
    }

    SegmentWriter writer(Database database) {
        return new SegmentWriter(
                database, runId, pipeline(), new Layout(name, layoutId, Shape.of(pipeline())), Tuning.withThreads(1));
    }

    /** The task's one connection, which is closed when the task ends. */
    Database connect() {
        Database database = Database.join(url);
        atEndOfTask(database::close);
        return database;
    }

    /** Room for one step's state until the task ends. Most of the heap is Spark's, and other tasks share the rest. */
    DiskScratch scratch() {
        long share = Runtime.getRuntime().maxMemory()
                / Math.min(partitions, Runtime.getRuntime().availableProcessors());
        DiskScratch scratch = new DiskScratch(share / 16, share / 32);
        atEndOfTask(scratch::close);
        return scratch;
    }

    static void atEndOfTask(Runnable work) {
        TaskContext.get().addTaskCompletionListener((TaskCompletionListener) ended -> work.run());
    }
}
