package dev.tidemark.server;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.app.Application;
import dev.tidemark.app.FireSchedules;
import dev.tidemark.definition.Words;
import dev.tidemark.json.Json;
import dev.tidemark.plan.Relation;
import dev.tidemark.server.page.Pages;
import dev.tidemark.system.Errors;
import io.javalin.Javalin;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HttpResponseException;
import io.javalin.util.JavalinException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running service. */
public final class Server implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);
    private static final Duration REQUESTS_END_WITHIN = Duration.ofSeconds(10);

    private final Application app;
    private final ServerOptions options;
    private final AccessControl access;
    private final AppendLimiter limiter;
    private final Metrics metrics;
    private final Jobs jobs;
    private final Javalin web;
    private final FireSchedules scheduler;
    private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();

    private Server(Application app, ServerOptions options) {
        this.app = app;
        this.options = options;
        access = new AccessControl(options);
        limiter = new AppendLimiter(options);
        metrics = new Metrics(app, limiter);
        jobs = new Jobs(app, metrics);
        web = Javalin.create(config -> {
            config.startup.showJavalinBanner = false;
            config.startup.showOldJavalinVersionWarning = false;
            config.jetty.modifyServer(jetty -> jetty.setStopTimeout(REQUESTS_END_WITHIN.toMillis()));
            route(config.routes);
        });
        try {
            web.start(options.host(), options.port());
        } catch (JavalinException taken) {
            throw TidemarkException.system(
                    "Cannot listen on " + options
                            + ": the port is in use, or the address is not this machine's. Choose another with --port or --host.",
                    taken);
        }
        scheduler = new FireSchedules(app, jobs);
    }

    /** Listens, and begins to fire schedules. The database stays the caller's to close. */
    public static Server start(Application app, ServerOptions options) {
        return new Server(app, options);
    }

    private void route(RoutesConfig routes) {
        RunRoutes runs = new RunRoutes(app, jobs);
        PipelineRoutes pipelines = new PipelineRoutes(app);
        // Register HEAD explicitly, because by default Javalin answers it with 200 without running the handler.
        BiConsumer<String, Handler> get =
                (path, handler) -> routes.get(path, handler).head(path, handler);
        routes.before(access::check);
        get.accept("/healthz", this::health);
        get.accept(
                "/metrics",
                request -> request.contentType("text/plain; version=0.0.4; charset=utf-8")
                        .result(metrics.scrape()));
        get.accept(
                "/v1/openapi.json",
                request -> request.contentType("application/json")
                        .result(requireNonNull(Server.class.getResourceAsStream("/dev/tidemark/openapi.json"))));
        routes.post("/v1/inputs/{name}/rows", new AppendRoute(app, limiter, metrics)::handle);
        get.accept("/v1/pipelines", pipelines::list);
        get.accept("/v1/pipelines/{name}", pipelines::one);
        routes.post("/v1/pipelines/{name}/runs", runs::start);
        get.accept("/v1/runs", runs::list);
        get.accept("/v1/runs/{run}", runs::run);
        get.accept("/v1/runs/{run}/manifest", runs::manifest);
        get.accept("/v1/runs/{run}/windows", request -> runs.rows(request, Relation.WINDOWS));
        get.accept("/v1/runs/{run}/corrections", request -> runs.rows(request, Relation.CORRECTIONS));
        get.accept("/v1/runs/{run}/diff/{other}", runs::diff);
        Pages pages = new Pages(app);
        pages.register(get);
        routes.exception(HttpResponseException.class, (failure, request) -> {
            if (List.of("GET", "HEAD").contains(request.req().getMethod())
                    && !request.path().matches("/v1(/.*)?")) {
                pages.notFound(request);
            } else {
                Exchange.fail(request, failure.getStatus(), "There is no such route. /v1/openapi.json lists them.");
            }
        });
        routes.exception(Exception.class, Server::fail);
    }

    private void health(Context request) {
        if (app.isReachable()) {
            Exchange.answer(request, 200, Json.object("status", "ok"));
        } else {
            Exchange.answer(request, HttpError.UNAVAILABLE, Json.object("status", "the database does not answer"));
        }
    }

    private static void fail(Exception failure, Context request) {
        if (failure instanceof HttpError refused) {
            Exchange.fail(request, refused.status(), String.valueOf(refused.getMessage()));
            return;
        }
        TidemarkException known = Errors.explained(failure);
        boolean callers = known.kind() == TidemarkException.Kind.INPUT;
        if (!callers) {
            LOG.warn("{} failed: {}", Words.printable(request.path()), known.getMessage());
            LOG.debug("Where it failed", known);
        }
        Exchange.fail(
                request, callers ? HttpError.BAD_REQUEST : HttpError.UNAVAILABLE, String.valueOf(known.getMessage()));
    }

    public String url() {
        return "http://" + options.toString().replaceFirst("\\d+$", Integer.toString(web.port()));
    }

    public void awaitStop() {
        stopped.join();
    }

    /** Takes no more requests, answers those that it has, and gives the runs under way a few seconds to end. */
    @Override
    public synchronized void close() {
        if (!stopped.isDone()) {
            CompletableFuture<Void> runsEnded =
                    CompletableFuture.allOf(meanwhile(scheduler::stop), meanwhile(jobs::close));
            try {
                web.stop();
            } catch (JavalinException unfinished) {
                LOG.warn("Some requests were still under way, and got no answer");
            } finally {
                runsEnded.handle((ended, failure) -> stopped.complete(true)).join();
            }
        }
    }

    private static CompletableFuture<Void> meanwhile(Runnable work) {
        return CompletableFuture.runAsync(work, task -> new Thread(task, "tidemark-stop").start());
    }
}
