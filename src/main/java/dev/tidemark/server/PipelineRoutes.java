package dev.tidemark.server;

import dev.tidemark.app.Application;
import dev.tidemark.app.ReadStatus;
import dev.tidemark.json.Json;
import dev.tidemark.json.StatusJson;
import io.javalin.http.Context;
import java.util.List;

/** The routes that say where pipelines stand. They give what {@code status --json} prints. */
final class PipelineRoutes {
    private final Application app;

    PipelineRoutes(Application app) {
        this.app = app;
    }

    void list(Context context) {
        Exchange exchange = new Exchange(context);
        List<Object> items =
                app.findDefinition().isEmpty() ? List.of() : StatusJson.of(new ReadStatus(app).withRetired(List.of()));
        exchange.answer(200, Json.object("items", items, "next", null));
    }

    void one(Context context) {
        Exchange exchange = new Exchange(context);
        List<String> name = List.of(exchange.path("name"));
        exchange.answer(
                200,
                StatusJson.of(HttpError.as(HttpError.NOT_FOUND, () -> new ReadStatus(app).withRetired(name)))
                        .get(0));
    }
}
