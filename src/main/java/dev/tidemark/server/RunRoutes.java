package dev.tidemark.server;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.json.Json;
import dev.tidemark.json.RowJson;
import dev.tidemark.json.RunJson;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Run;
import dev.tidemark.plan.Relation;
import dev.tidemark.store.Database;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.DiffReader;
import dev.tidemark.store.audit.RunView;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.PipelineLock;
import dev.tidemark.store.catalog.Runs;
import io.javalin.http.Context;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import tools.jackson.databind.util.RawValue;

/** The routes that start runs and read them. */
final class RunRoutes {
    private static final int USUAL_LIMIT = 100;
    private static final int MOST_DIFFS = 2;

    /** A page of rows. Results never change, so an offset always means the same row. */
    private record Slice(long offset, int limit) {
        static Slice of(Exchange exchange) {
            return new Slice(
                    exchange.matching("offset", "\\d{1,15}", "a whole number")
                            .map(Long::valueOf)
                            .orElse(0L),
                    limitOf(exchange));
        }

        boolean holdsOrFollows(long position) {
            return position >= offset && position <= offset + limit;
        }
    }

    private final Database database;
    private final Jobs jobs;
    private final Semaphore comparisons = new Semaphore(MOST_DIFFS);

    RunRoutes(Database database, Jobs jobs) {
        this.database = database;
        this.jobs = jobs;
    }

    private static int limitOf(Exchange exchange) {
        return exchange.matching("limit", "[1-9]\\d{0,3}|10000", "from 1 to 10000")
                .map(Integer::valueOf)
                .orElse(USUAL_LIMIT);
    }

    void start(Context context) {
        Exchange exchange = new Exchange(context, "finish", "from_scratch", "wait");
        String pipeline = exchange.path("name");
        boolean wait = exchange.flag("wait");
        HttpError.as(
                HttpError.NOT_FOUND,
                () -> database.call(
                        transaction -> new Definitions(transaction).current().pipeline(pipeline)));
        Jobs.Job job = jobs.start(pipeline, exchange.flag("finish"), exchange.flag("from_scratch"))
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
            throw PipelineLock.isBusy(failure)
                    ? new HttpError(HttpError.CONFLICT, String.valueOf(failure.getMessage()))
                    : failure;
        }
    }

    /** New runs come in at the top, so pages go by id. */
    void list(Context context) {
        Exchange exchange = new Exchange(context, "pipeline", "limit", "before");
        int limit = limitOf(exchange);
        int before = exchange.matching("before", "\\d{1,9}", "a run's id")
                .map(Integer::valueOf)
                .orElse(Integer.MAX_VALUE);
        List<String> pipelines = exchange.text("pipeline").stream().toList();
        List<Run> runs = HttpError.as(
                HttpError.NOT_FOUND,
                () -> database.call(transaction -> new Runs(transaction).before(pipelines, before, limit + 1)));
        exchange.answer(
                200,
                Json.object(
                        "items",
                        runs.stream().limit(limit).map(RunJson::of).toList(),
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
        exchange.answer(200, database.call(transaction -> RunJson.of(find(transaction, exchange, "run"))));
    }

    void manifest(Context context) {
        Exchange exchange = new Exchange(context, "pipeline");
        exchange.answer(
                200, database.call(transaction -> RunJson.manifest(transaction, find(transaction, exchange, "run"))));
    }

    void rows(Context context, Relation relation) {
        Exchange exchange = new Exchange(context, "pipeline", "limit", "offset");
        Slice slice = Slice.of(exchange);
        database.inSnapshot(transaction -> {
            RunView view = results(transaction, exchange, "run");
            if (!view.relations().contains(relation)) {
                throw new HttpError(
                        HttpError.NOT_FOUND, "The pipeline " + view.run().pipeline() + " has no " + relation + ".");
            }
            answer(
                    exchange,
                    "/v1/runs/" + view.run().id() + "/" + relation,
                    slice,
                    view.page(transaction, relation, slice.offset(), slice.limit() + 1)
                            .named());
        });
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
        Slice slice = Slice.of(exchange);
        BigDecimal tolerance = new BigDecimal(exchange.matching("tolerance", "\\d{1,30}(\\.\\d{1,30})?", "a number")
                .orElse("0"));
        List<QueryResult.Row> rows = new ArrayList<>();
        database.inSnapshot(transaction -> {
            RunView before = results(transaction, exchange, "run");
            RunView after = results(transaction, exchange, "other");
            if (!before.run().pipeline().equals(after.run().pipeline())) {
                throw new HttpError(HttpError.BAD_REQUEST, "These are runs of two pipelines. Compare two runs of one.");
            }
            AtomicLong position = new AtomicLong();
            new DiffReader(transaction, before, after).differences(tolerance, 0, row -> {
                if (slice.holdsOrFollows(position.getAndIncrement())) {
                    rows.add(row);
                }
            });
            answer(
                    exchange,
                    "/v1/runs/" + before.run().id() + "/diff/" + after.run().id(),
                    slice,
                    rows);
        });
    }

    /** Takes one row more than the page, if there is one. The path names runs by id, since {@code current} may move between pages. */
    private static void answer(Exchange exchange, String path, Slice slice, List<QueryResult.Row> rows) {
        exchange.answer(
                200,
                Json.object(
                        "items",
                        rows.stream()
                                .limit(slice.limit())
                                .map(row -> new RawValue(RowJson.line(row.headings(), row.values())))
                                .toList(),
                        "next",
                        rows.size() > slice.limit()
                                ? exchange.with(path, "offset", slice.offset() + slice.limit())
                                : null));
    }

    private static RunView results(Transaction transaction, Exchange exchange, String parameter) {
        Run run = find(transaction, exchange, parameter);
        return HttpError.as(HttpError.CONFLICT, () -> RunView.kept(transaction, run));
    }

    private static Run find(Transaction transaction, Exchange exchange, String parameter) {
        return HttpError.as(
                HttpError.NOT_FOUND,
                () -> new Runs(transaction)
                        .resolve(
                                exchange.path(parameter),
                                exchange.text("pipeline").orElse(null)));
    }
}
