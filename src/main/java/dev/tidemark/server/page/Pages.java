package dev.tidemark.server.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;
import dev.tidemark.model.Run;
import dev.tidemark.store.Database;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Runs;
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
import java.util.function.BiFunction;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The routes of the pages. None changes anything, and each answers a failure with a page. */
public final class Pages {
    private static final Logger LOG = LoggerFactory.getLogger(Pages.class);

    private final Database database;
    private final TemplateEngine templates = TemplateEngine.createPrecompiled(ContentType.Html);
    private final Semaphore resources = new Semaphore(1);
    private final LastDiff lastDiff = new LastDiff();

    public Pages(Database database) {
        this.database = database;
    }

    /** Gives each page to what adds a route for reading. */
    public void register(BiConsumer<String, Handler> get) {
        get.accept(
                "/",
                context -> read(context, "pipelines.jte", (transaction, address) -> PipelinesPage.read(transaction)));
        get.accept(
                "/pipelines/{name}",
                context -> read(
                        context,
                        "runs.jte",
                        (transaction, address) -> RunsPage.read(transaction, context.pathParam("name"), address)));
        get.accept(
                "/pipelines/{name}/tune",
                context -> answer(
                        context,
                        "tune.jte",
                        address -> TunePage.read(
                                database, context.pathParam("name"), address, isFromElsewhere(context), resources)));
        get.accept(
                "/runs/{id}",
                context -> read(
                        context,
                        "run.jte",
                        (transaction, address) ->
                                RunPage.read(transaction, run(transaction, context.pathParam("id")), address)));
        get.accept(
                "/runs/{id}/window",
                context -> read(
                        context,
                        "window.jte",
                        (transaction, address) ->
                                WindowPage.read(transaction, run(transaction, context.pathParam("id")), address)));
        get.accept(
                "/diff",
                context -> read(
                        context,
                        "diff.jte",
                        (transaction, address) -> DiffPage.of(
                                lastDiff.of(
                                        transaction,
                                        run(transaction, address.required("old")),
                                        run(transaction, address.required("new")),
                                        address.has("events")),
                                address)));
        asset(get, "pages.css", "text/css; charset=utf-8");
        asset(get, "icon.svg", "image/svg+xml");
    }

    private static Run run(Transaction transaction, String reference) {
        if (!reference.matches("\\d{1,9}")) {
            throw new PageFailure(404, "There is no run " + Words.quote(reference) + ". A run's id is a number.");
        }
        return PageFailure.orNotFound(() -> new Runs(transaction).get(Integer.parseInt(reference)));
    }

    /** Whether a browser says that another site's page made the request. */
    private static boolean isFromElsewhere(Context context) {
        String site = context.header("Sec-Fetch-Site");
        return site != null && !site.equals("same-origin") && !site.equals("none");
    }

    private void read(Context context, String template, BiFunction<Transaction, Address, Object> page) {
        answer(context, template, address -> database.read(transaction -> page.apply(transaction, address)));
    }

    private void answer(Context context, String template, Function<Address, Object> page) {
        try {
            render(context, template, page.apply(Address.of(context.path(), context.queryParamMap())));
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
