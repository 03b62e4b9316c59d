package dev.tidemark.server.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.app.Application;
import dev.tidemark.app.FindRuns;
import dev.tidemark.app.RunReference;
import dev.tidemark.definition.Words;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.concurrent.Semaphore;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The routes of the pages. None changes anything, and each answers a failure with a page. */
public final class Pages {
    private static final Logger LOG = LoggerFactory.getLogger(Pages.class);

    private final Application app;
    private final TemplateEngine templates = TemplateEngine.createPrecompiled(ContentType.Html);
    private final Semaphore tuneTurn = new Semaphore(1);
    private final LastDiff lastDiff = new LastDiff();

    public Pages(Application app) {
        this.app = app;
    }

    /** Registers each page and asset by passing its path and handler to {@code get}. */
    public void register(BiConsumer<String, Handler> get) {
        get.accept("/", context -> answer(context, "pipelines.jte", address -> PipelinesPage.read(app)));
        get.accept(
                "/pipelines/{name}",
                context ->
                        answer(context, "runs.jte", address -> RunsPage.read(app, context.pathParam("name"), address)));
        get.accept(
                "/pipelines/{name}/tune",
                context -> answer(
                        context,
                        "tune.jte",
                        address -> TunePage.read(
                                app, context.pathParam("name"), address, isFromElsewhere(context), tuneTurn)));
        get.accept(
                "/runs/{id}",
                context -> answer(
                        context,
                        "run.jte",
                        address ->
                                RunPage.read(app, run(context.pathParam("id")).run(), address)));
        get.accept(
                "/runs/{id}/window",
                context -> answer(
                        context, "window.jte", address -> WindowPage.read(app, run(context.pathParam("id")), address)));
        get.accept("/diff", context -> answer(context, "diff.jte", this::diff));
        asset(get, "pages.css", "text/css; charset=utf-8");
        asset(get, "icon.svg", "image/svg+xml");
    }

    private DiffPage diff(PageAddress address) {
        Run before = run(address.required("old")).run();
        Run after = run(address.required("new")).run();
        return DiffPage.of(lastDiff.of(app, before, after, address.has("events")), address);
    }

    private RunReport run(String reference) {
        if (!reference.matches("\\d{1,9}")) {
            throw new PageFailure(404, "There is no run " + Words.quote(reference) + ". A run's id is a number.");
        }
        return PageFailure.orNotFound(() ->
                new FindRuns(app).manifest(new RunReference(reference, null)).report());
    }

    /** Whether a browser says that another site's page made the request. */
    private static boolean isFromElsewhere(Context context) {
        String site = context.header("Sec-Fetch-Site");
        return site != null && !site.equals("same-origin") && !site.equals("none");
    }

    private void answer(Context context, String template, Function<PageAddress, Object> page) {
        try {
            render(context, template, page.apply(PageAddress.of(context.path(), context.queryParamMap())));
        } catch (PageFailure failure) {
            fail(context, failure.status, failure);
        } catch (TidemarkException failure) {
            if (failure.kind() == TidemarkException.Kind.SYSTEM) {
                LOG.warn("The page {} failed: {}", Words.printable(context.path()), failure.getMessage());
            }
            fail(context, failure.kind() == TidemarkException.Kind.INPUT ? 400 : 503, failure);
        }
    }

    private void fail(Context context, int status, RuntimeException failure) {
        context.status(status);
        render(context, "error.jte", ErrorPage.of(status, String.valueOf(failure.getMessage())));
    }

    private void render(Context context, String template, Object page) {
        StringOutput html = new StringOutput();
        templates.render(template, page, html);
        context.contentType("text/html; charset=utf-8").result(html.toString().getBytes(UTF_8));
    }

    private static void asset(BiConsumer<String, Handler> get, String name, String type) {
        try (InputStream resource = requireNonNull(Pages.class.getResourceAsStream(name), name)) {
            byte[] content = resource.readAllBytes();
            get.accept("/assets/" + name, context -> context.contentType(type).result(content));
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }
}
