package dev.tidemark.store.catalog;

import static dev.tidemark.store.generated.Tables.PIPELINE_VERSIONS;

import dev.tidemark.definition.Definition;
import dev.tidemark.definition.Pipeline;
import dev.tidemark.row.Sha256;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.result.Layout;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jooq.DSLContext;
import tools.jackson.databind.json.JsonMapper;

/** The hash that is equal for pipeline versions which decide every row alike, and whose saved states fit each other. */
public final class ReplayKey {
    private static final Pattern NO_EFFECT_ON_REPLAY = Pattern.compile(
            "\\w+\\.(finish|webhook(\\.env)?|(checks|schedule|capture|file|shed)(\\..*)?|columns\\.\\w+\\.(format|header))");

    private ReplayKey() {}

    /**
     * Flattened settings lose the order of a map's keys, and where one item of a list ends. Both shape a saved state, so
     * the parts of the pipeline are added as they were resolved.
     */
    static String of(Definition definition, Pipeline pipeline, Layout layout) {
        SortedMap<String, String> settings = definition.settingsOf(pipeline);
        settings.keySet().removeIf(NO_EFFECT_ON_REPLAY.asMatchPredicate());
        List<Object> parts = new ArrayList<>(List.of(
                layout.id(), settings, pipeline.operation(), pipeline.rules(), pipeline.added(), pipeline.dedup()));
        pipeline.inputs().forEach(input -> parts.addAll(List.of(input.columns(), input.roles())));
        pipeline.clocks()
                .forEach(clock -> parts.addAll(List.of(clock.stream().sources(), new TreeMap<>(clock.offsets()))));
        pipeline.lookups().forEach(lookup -> parts.addAll(List.of(lookup.match(), lookup.select())));
        return Sha256.hex(JsonMapper.shared().writeValueAsString(parts));
    }

    /** Gives every stored version the key that this program would. */
    public static void renewAll(Transaction transaction) {
        DSLContext sql = transaction.sql();
        Definitions definitions = new Definitions(transaction);
        for (int id :
                sql.select(PIPELINE_VERSIONS.VERSION_ID).from(PIPELINE_VERSIONS).fetch(PIPELINE_VERSIONS.VERSION_ID)) {
            PipelineVersion version = definitions.version(id);
            sql.update(PIPELINE_VERSIONS)
                    .set(PIPELINE_VERSIONS.REPLAY_KEY, of(version.definition(), version.pipeline(), version.layout()))
                    .where(PIPELINE_VERSIONS.VERSION_ID.eq(id))
                    .execute();
        }
    }
}
