package dev.tidemark.run;

import dev.tidemark.definition.Micros;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunFigures;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.RunReports;
import dev.tidemark.store.catalog.Runs;
import dev.tidemark.store.catalog.SegmentSet;
import java.time.Instant;
import java.util.function.Function;

/**
 * What a pipeline reads of its upstream's run.
 *
 * @param first the results of the chain's first pipeline, which have the rises of the watermark
 */
record Feed(Written upstream, Written first) {
    /** A run's stored results. */
    record Written(Run run, SegmentSet segments, RunFigures figures, long watermark) {
        static Written of(Transaction transaction, Run run) {
            Instant watermark = run.watermark();
            return new Written(
                    run,
                    SegmentSet.shownBy(run),
                    RunReports.figures(transaction, run.id()),
                    watermark == null ? Micros.BEGINNING : Micros.of(watermark));
        }
    }

    /** Takes the way to each run's results, which an erasure may have rebuilt. */
    static Feed of(Transaction transaction, Run upstream, Function<Run, Written> results) {
        return new Feed(
                results.apply(upstream),
                results.apply(new Runs(transaction).chainOf(upstream).get(0)));
    }
}
