package dev.tidemark.model;

import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Words;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.plan.Pipeline;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * How often one lookup found nothing in a run.
 *
 * @param asked the rows that reached it
 */
public record LookupMisses(Lookup lookup, long missed, long asked) {
    /** For each lookup of a pipeline that replays events, in order. */
    public static List<LookupMisses> of(RunReport report) {
        Pipeline pipeline = report.pipeline();
        List<LookupMisses> all = new ArrayList<>();
        long asking = asking(report);
        for (Lookup lookup : pipeline.streams().isEmpty() ? List.<Lookup>of() : pipeline.lookups()) {
            long missed = report.totals().missed(lookup).rows();
            all.add(new LookupMisses(lookup, missed, Math.max(missed, asking)));
            asking -= lookup.required() ? missed : 0;
        }
        return all;
    }

    /** The rows that reach the first lookup. A join counts the stopped rows of both its streams together, so they stay in. */
    private static long asking(RunReport report) {
        Pipeline pipeline = report.pipeline();
        return pipeline.streams().size() > 1
                ? report.totals().of(pipeline.from()).rows()
                : report.rows()
                        - Stream.of(Outcome.DUPLICATE, Outcome.FUTURE, Outcome.CANCELLED)
                                .mapToLong(
                                        outcome -> report.totals().of(outcome).rows())
                                .sum();
    }

    public boolean isMost() {
        return 2 * missed > asked;
    }

    public String describe() {
        return "the lookup " + lookup.name() + " found nothing for " + Words.number(missed) + " of "
                + Words.count(asked, "row") + ".";
    }
}
