package dev.tidemark.server.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.app.Application;
import dev.tidemark.app.FindRuns;
import dev.tidemark.app.RunReference;
import dev.tidemark.definition.Words;
import dev.tidemark.model.RunReport;
import dev.tidemark.system.Errors;
import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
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
                context -> answer(
                        context,
                        "pipeline.jte",
                        address -> PipelinePage.read(app, context.pathParam("name"), address)));
        get.accept(
                "/pipelines/{name}/restatements",
                context -> answer(
                        context,
                        "book.jte",
                        address -> BookPage.restatements(app, context.pathParam("name"), address)));
        get.accept(
                "/pipelines/{name}/adjustments",
                context -> answer(
                        context, "book.jte", address -> BookPage.adjustments(app, context.pathParam("name"), address)));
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
                        context, "run.jte", address -> RunPage.read(app, run(context.pathParam("id")), address)));
        get.accept(
                "/runs/{id}/window",
                context -> answer(
                        context, "window.jte", address -> WindowPage.read(app, run(context.pathParam("id")), address)));
        get.accept(
                "/runs/{id}/event",
                context -> answer(
                        context, "event.jte", address -> EventPage.read(app, run(context.pathParam("id")), address)));
        get.accept("/diff", context -> answer(context, "diff.jte", this::diff));
        asset(get, "pages.css", "text/css; charset=utf-8");
        asset(get, "icon.svg", "image/svg+xml");
    }

    /** Answers a request for a page that does not exist. */
    public void notFound(Context context) {
        fail(context, new PageFailure(404, "There is no page at " + Words.quote(context.path()) + "."));
    }

    private DiffPage diff(PageAddress address) {
        return PageFailure.keepingForms(
                Frame.bare("Compare two runs"),
                List.of(DiffPage.form(address)),
                () -> DiffPage.read(
                        app, lastDiff, run(address.required("old")), run(address.required("new")), address));
    }

    private RunReport run(String reference) {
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
            fail(context, failure);
        } catch (RuntimeException unexplained) {
            TidemarkException failure = Errors.explained(unexplained);
            boolean isUsers = failure.kind() == TidemarkException.Kind.INPUT;
            if (!isUsers) {
                LOG.warn("The page {} failed: {}", Words.printable(context.path()), failure.getMessage());
                LOG.debug("Where it failed", failure);
            }
            fail(context, new PageFailure(isUsers ? 400 : 503, Errors.redact(String.valueOf(failure.getMessage()))));
        }
    }

    private void fail(Context context, PageFailure failure) {
        context.status(failure.status);
        render(context, "error.jte", failure.page);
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
