package dev.tidemark.run;

import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.model.LookupMisses;
import dev.tidemark.model.RunReport;
import dev.tidemark.store.Database;
import dev.tidemark.store.audit.MissQuery;
import dev.tidemark.store.audit.RunView;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/** Warns of the lookups that found nothing for most of a run's rows, with an example and the likely cause. */
public final class MissWarnings {
    private MissWarnings() {}

    static List<String> of(Database database, RunReport report) {
        return LookupMisses.of(report).stream()
                .filter(LookupMisses::isMost)
                .map(misses -> report.pipeline().name() + ": " + misses.describe()
                        + example(database, report, misses.lookup())
                                .map(example -> " " + example)
                                .orElse(""))
                .toList();
    }

    /** Says why a lookup missed for a typical row. The run is complete, and must not seem to fail for want of an example. */
    public static Optional<String> example(Database database, RunReport report, Lookup lookup) {
        try {
            return database.call(new MissQuery(new RunView(report.run(), report.version()), lookup)::example)
                    .map(example -> describe(lookup, example));
        } catch (TidemarkException failure) {
            LoggerFactory.getLogger(MissWarnings.class).debug("Found no example of a miss", failure);
            return Optional.empty();
        }
    }

    private static String describe(Lookup lookup, MissQuery.Example example) {
        boolean isLatest = lookup.at() instanceof Lookup.At.Latest;
        String dimension = lookup.dimension().name();
        String row = "For example, a row"
                + (lookup.match().isEmpty()
                        ? ""
                        : " with " + lookup.match().stream().map(Column::name).collect(joining(", ")) + " "
                                + Words.quote(example.key()))
                + (isLatest ? "" : " at " + Objects.toString(example.time(), "NULL")) + " finds nothing, because ";
        String other = Words.quote(String.valueOf(example.otherKey()));
        return row
                + switch (example.cause()) {
                    case NULL_VALUE -> "NULL matches nothing. Check where that column gets its values.";
                    case NO_ROWS -> dimension + " has no rows. Load it, and run again.";
                    case UNKNOWN_KEY ->
                        dimension + " lacks that key. Its keys are like " + other
                                + ". Check 'match', and that all of it is loaded.";
                    case SPELLING ->
                        dimension + " spells that key " + other
                                + ". Make the two agree, for example in a computed column.";
                    case TOO_EARLY ->
                        "its first version starts at " + example.bound()
                                + ". Check the 'format' and 'zone' of both times. If there is no older history, use 'at: latest'.";
                    case ENDED ->
                        "its last version before then ends at " + example.bound()
                                + (isLatest
                                        ? ", and 'at: latest' needs one without an end. If that time stands for none, compute valid_to with nullif()."
                                        : ". Check that the later versions are loaded, and whether ends are inclusive.");
                    case DELETED ->
                        "it is deleted from " + example.bound() + ". Check the dimension's 'deleted' column.";
                    case HIDDEN -> "its version from " + example.bound() + " " + hidden(lookup) + ".";
                };
    }

    private static String hidden(Lookup lookup) {
        List<String> reasons = new ArrayList<>();
        if (lookup.maxAge() != Micros.FOREVER) {
            reasons.add("is older than 'max_age'");
        }
        if (lookup.asKnown()) {
            reasons.add("arrived after the row, which 'history: as_known' rules out");
        }
        return reasons.isEmpty() ? "is replaced by a later row with the same start" : String.join(", or ", reasons);
    }
}
