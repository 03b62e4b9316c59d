package dev.tidemark.server.page;

import dev.tidemark.audit.status.WatermarkHold;
import dev.tidemark.definition.Micros;
import dev.tidemark.engine.watermark.SourceStatus;
import dev.tidemark.model.Run;
import java.util.List;
import java.util.Optional;

/** Where each source stood at the end of a run, the slowest first. */
final class SourcesTable {
    private SourcesTable() {}

    static TextTable of(List<SourceStatus> sources, Run run, PageAddress address) {
        Optional<SourceStatus> holder = run.finish() ? Optional.empty() : WatermarkHold.holder(sources);
        long leading = sources.stream().mapToLong(SourceStatus::mark).max().orElse(Micros.BEGINNING);
        List<List<Cell>> rows = sources.stream()
                .map(source -> {
                    boolean hasMark = source.mark() != Micros.BEGINNING;
                    return List.of(
                            Cell.of(source.label()),
                            state(source, holder.equals(Optional.of(source))),
                            Cell.number(source.rows()),
                            hasMark
                                    ? Cell.time(source.mark())
                                    : Cell.of("unset").as("faint"),
                            hasMark ? duration(leading - source.mark()) : Cell.BLANK,
                            source.rows() > 0 ? duration(source.lag()) : Cell.BLANK,
                            source.rows() > 0 ? duration(source.jitter()) : Cell.BLANK);
                })
                .toList();
        return TextTable.of(
                        "sources",
                        List.of("source", "state", "rows", "mark", "behind the leader", "mean lag", "jitter"),
                        rows)
                .cutToPage(address);
    }

    private static Cell state(SourceStatus source, boolean holdsWatermark) {
        String word = source.idle() ? "idle" : holdsWatermark ? "holds the watermark" : "active";
        return source.rows() == 0 ? Cell.of("silent, " + word).as("tag warn") : Cell.state(word);
    }

    private static Cell duration(long micros) {
        return Cell.of(Micros.formatRoughly(micros)).as("number");
    }
}
