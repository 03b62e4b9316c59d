package dev.tidemark.testing;

import dev.tidemark.plan.Definition;
import dev.tidemark.plan.Plan;
import dev.tidemark.store.Database;
import dev.tidemark.store.expression.ExpressionCompiler;
import dev.tidemark.store.schema.Applier;
import dev.tidemark.yaml.DefinitionReader;

/** Helpers for the two formats in which events are stored. */
public final class Formats {
    private Formats() {}

    /** Applies a definition with one stored row for each event, as the first release did. */
    public static void applyWithRows(Database database, String yaml) {
        Definition definition = DefinitionReader.read("tidemark.yaml", yaml, new ExpressionCompiler(() -> database));
        Applier.apply(database, definition.withPlans(Plan::ofFirstRelease));
    }

    /** A query that counts the events in a layout's tables, whether or not a run shows them. */
    public static String storedEvents(String layout) {
        return "select (select count(*) from tidemark_out.%1$s_events) + (select coalesce(sum(_events), 0) from tidemark_out.%1$s_blocks)"
                .formatted(layout);
    }
}
