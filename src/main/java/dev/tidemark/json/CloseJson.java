package dev.tidemark.json;

import dev.tidemark.app.ClosePeriod;
import dev.tidemark.model.Close;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Closes as programs read them. */
public final class CloseJson {
    private CloseJson() {}

    public static Map<String, @Nullable Object> of(Close close) {
        return Json.object(
                "close_id",
                close.id(),
                "name",
                close.name(),
                "pipeline",
                close.pipeline(),
                "through",
                close.through(),
                "run_id",
                close.runId(),
                "closed_by",
                close.closedBy(),
                "closed_at",
                close.closedAt(),
                "reopened_at",
                close.reopenedAt());
    }

    public static Map<String, @Nullable Object> of(ClosePeriod.Closed closed) {
        Map<String, @Nullable Object> json = of(closed.close());
        json.putAll(Json.object("windows", closed.windows(), "warnings", closed.warnings()));
        return json;
    }
}
