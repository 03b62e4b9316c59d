package dev.tidemark.server;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.app.Application;
import dev.tidemark.app.CompareRuns;
import dev.tidemark.app.Export;
import dev.tidemark.app.FindRuns;
import dev.tidemark.app.RunPipelines;
import dev.tidemark.app.RunReference;
import dev.tidemark.json.Json;
import dev.tidemark.json.RowJson;
import dev.tidemark.json.RunJson;
import dev.tidemark.model.Paging;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.plan.Relation;
import dev.tidemark.run.HeldBack;
import dev.tidemark.run.RunRequest;
import io.javalin.http.Context;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.util.RawValue;

/** The routes that start runs and read them. */
final class RunRoutes {
    private static final int DEFAULT_LIMIT = 100;
    private static final int MAX_DIFFS = 2;

    private final Application app;
    private final Jobs jobs;
    private final Semaphore comparisons = new Semaphore(MAX_DIFFS);

    RunRoutes(Application app, Jobs jobs) {
        this.app = app;
        this.jobs = jobs;
    }

    /** Reads the page's offset and limit. Paging by offset is safe here, because a run's results never change. */
    private static Paging pagingOf(Exchange exchange) {
        return new Paging(
                exchange.matching("offset", "\\d{1,15}", "a whole number")
                        .map(Long::valueOf)
                        .orElse(0L),
                limitOf(exchange));
    }

    private static int limitOf(Exchange exchange) {
        return exchange.matching("limit", "[1-9]\\d{0,3}|10000", "from 1 to 10000")
                .map(Integer::valueOf)
                .orElse(DEFAULT_LIMIT);
    }

    void start(Context context) {
        Exchange exchange = new Exchange(context, "finish", "from_scratch", "wait");
        String pipeline = exchange.path("name");
        boolean wait = exchange.flag("wait");
        HttpError.as(HttpError.NOT_FOUND, () -> app.definition().pipeline(pipeline));
        Jobs.Job job = jobs.start(RunRequest.of(List.of(pipeline))
                        .withFinish(exchange.flag("finish"))
                        .withFromScratch(exchange.flag("from_scratch")))
                .orElseThrow(() -> {
                    exchange.header("Retry-After", "10");
                    return new HttpError(
                            HttpError.TOO_MANY,
                            "The server is busy with other requested runs. Try again when one has ended.");
                });
        try {
            Run run = job.listed().join();
            exchange.header("Location", "/v1/runs/" + run.id());
            exchange.answer(wait ? 200 : 202, wait ? RunJson.of(job.ended().join()) : RunJson.of(run));
        } catch (CompletionException wrapped) {
            TidemarkException failure = (TidemarkException) requireNonNull(wrapped.getCause());
            throw RunPipelines.isBusy(failure) || HeldBack.isByCheck(failure)
                    ? new HttpError(HttpError.CONFLICT, String.valueOf(failure.getMessage()))
                    : failure;
        }
    }

    /** Lists runs, newest first. Pages are keyed by run id, because new runs would shift any offset. */
    void list(Context context) {
        Exchange exchange = new Exchange(context, "pipeline", "limit", "before");
        int limit = limitOf(exchange);
        int before = exchange.matching("before", "\\d{1,9}", "a run's id")
                .map(Integer::valueOf)
                .orElse(Integer.MAX_VALUE);
        List<String> pipelines = exchange.text("pipeline").stream().toList();
        Set<Integer> suspects = new FindRuns(app).suspectedKilled();
        List<Run> runs =
                HttpError.as(HttpError.NOT_FOUND, () -> new FindRuns(app).before(pipelines, before, limit + 1));
        exchange.answer(
                200,
                Json.object(
                        "items",
                        runs.stream()
                                .limit(limit)
                                .map(run -> json(run, suspects))
                                .toList(),
                        "next",
                        runs.size() > limit
                                ? exchange.with(
                                        "/v1/runs",
                                        "before",
                                        runs.get(limit - 1).id())
                                : null));
    }

    void run(Context context) {
        Exchange exchange = new Exchange(context, "pipeline");
        RunReference reference = reference(exchange, "run");
        Set<Integer> suspects = new FindRuns(app).suspectedKilled();
        exchange.answer(200, json(HttpError.as(HttpError.NOT_FOUND, () -> new FindRuns(app).one(reference)), suspects));
    }

    private static Object json(Run run, Set<Integer> suspects) {
        Map<String, @Nullable Object> json = RunJson.of(run);
        json.put("is_killed", run.status() == Run.Status.RUNNING && suspects.contains(run.id()));
        return json;
    }

    void manifest(Context context) {
        Exchange exchange = new Exchange(context, "pipeline");
        exchange.answer(200, RunJson.of(find(exchange, "run")));
    }

    void rows(Context context, Relation relation) {
        Exchange exchange = new Exchange(context, "pipeline", "limit", "offset");
        Paging paging = pagingOf(exchange);
        RunReport report = results(exchange, "run");
        int id = report.run().id();
        if (!report.pipeline().plan().relations().containsKey(relation)) {
            throw new HttpError(
                    HttpError.NOT_FOUND, "The pipeline " + report.run().pipeline() + " has no " + relation + ".");
        }
        QueryResult page =
                HttpError.as(HttpError.CONFLICT, () -> new Export(app).page(RunReference.of(id), relation, paging));
        answer(exchange, "/v1/runs/" + id + "/" + relation, paging, page.named());
    }

    void diff(Context context) {
        if (!comparisons.tryAcquire()) {
            context.header("Retry-After", "10");
            throw new HttpError(
                    HttpError.TOO_MANY, "The server is busy with other diffs. Try again when one has ended.");
        }
        try {
            compare(context);
        } finally {
            comparisons.release();
        }
    }

    private void compare(Context context) {
        Exchange exchange = new Exchange(context, "pipeline", "limit", "offset", "tolerance");
        Paging paging = pagingOf(exchange);
        BigDecimal tolerance = new BigDecimal(exchange.matching("tolerance", "\\d{1,30}(\\.\\d{1,30})?", "a number")
                .orElse("0"));
        Run before = results(exchange, "run").run();
        Run after = results(exchange, "other").run();
        if (!before.pipeline().equals(after.pipeline())) {
            throw new HttpError(HttpError.BAD_REQUEST, "These are runs of two pipelines. Compare two runs of one.");
        }
        List<QueryResult.Row> rows = HttpError.as(
                HttpError.CONFLICT,
                () -> new CompareRuns(app)
                        .page(RunReference.of(before.id()), RunReference.of(after.id()), tolerance, paging));
        answer(exchange, "/v1/runs/" + before.id() + "/diff/" + after.id(), paging, rows);
    }

    /**
     * Answers with one page of rows. If {@code rows} has more than fit the page, the answer links to the next page.
     * {@code path} must name runs by id, because {@code current} may change between requests.
     */
    private static void answer(Exchange exchange, String path, Paging paging, List<QueryResult.Row> rows) {
        exchange.answer(
                200,
                Json.object(
                        "items",
                        rows.stream()
                                .limit(paging.size())
                                .map(row -> new RawValue(RowJson.line(row.headings(), row.values())))
                                .toList(),
                        "next",
                        rows.size() > paging.size() ? exchange.with(path, "offset", paging.end()) : null));
    }

    private RunReport results(Exchange exchange, String parameter) {
        RunReport report = find(exchange, parameter).report();
        return HttpError.as(HttpError.CONFLICT, () -> {
            report.run().requireResults();
            return report;
        });
    }

    private FindRuns.Manifest find(Exchange exchange, String parameter) {
        RunReference reference = reference(exchange, parameter);
        return HttpError.as(HttpError.NOT_FOUND, () -> new FindRuns(app).manifest(reference));
    }

    private static RunReference reference(Exchange exchange, String parameter) {
        return new RunReference(
                exchange.path(parameter), exchange.text("pipeline").orElse(null));
    }
}
