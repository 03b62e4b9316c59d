package dev.tidemark.spark;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Expression;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Rules;
import dev.tidemark.model.Cut;
import dev.tidemark.model.Run;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.PlanJson;
import dev.tidemark.run.DiskScratch;
import dev.tidemark.run.RunResources;
import dev.tidemark.run.SegmentWriter;
import dev.tidemark.store.Database;
import dev.tidemark.store.DatabaseUrl;
import dev.tidemark.store.catalog.RunSpec;
import dev.tidemark.store.result.Layout;
import dev.tidemark.system.Build;
import dev.tidemark.yaml.DefinitionReader;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/**
 * The description of a run that every task needs. It is serialized with the tasks, so the database login does not have
 * to be put in a Spark setting or on a command line.
 */
final class ReplayJob implements Serializable {
    private final DatabaseUrl url;
    private final String source;
    private final Map<String, List<Expression>> expressions = new HashMap<>();
    private final String name;
    private final String plan;
    private final int layoutId;
    private final String tzdata = Build.tzdataVersion();
    private transient @Nullable Pipeline pipeline;

    final int runId;
    final Cut cut;
    final boolean finish;
    final int partitions;

    ReplayJob(DatabaseUrl url, Run run, RunSpec spec, int partitions) {
        this.url = url;
        this.partitions = partitions;
        source = spec.version().definition().source();
        spec.version().definition().pipelines().forEach((each, stated) -> expressions.put(each, stated.expressions()));
        spec.version()
                .definition()
                .inputs()
                .forEach((each, input) -> expressions.put(
                        each,
                        input.computed().stream().map(Rules.Derived::expression).toList()));
        name = spec.pipeline().name();
        plan = PlanJson.write(spec.pipeline().plan());
        layoutId = spec.layout().id();
        pipeline = spec.pipeline();
        runId = run.id();
        cut = spec.cut();
        finish = spec.finish();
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
                    .pipeline(name)
                    .withPlan(PlanJson.read(plan));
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
                database,
                runId,
                pipeline(),
                new Layout(name, layoutId, pipeline().plan()),
                RunResources.withThreads(1));
    }

    /** Opens a database connection for the task, which is closed when the task ends. */
    Database connect() {
        Database database = Database.join(url);
        atEndOfTask(database::close);
        return database;
    }

    /**
     * Creates temporary storage for one step, which is freed when the task ends. Its heap budget is small, because
     * Spark uses most of the heap and concurrent tasks share the rest.
     */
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
