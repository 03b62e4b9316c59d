package dev.tidemark.audit;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.OffsetLookup;
import dev.tidemark.definition.Type;
import dev.tidemark.row.Values;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A survey's estimates as rows for a dimension of offsets. They fit the pipeline's own such dimension. If it has none,
 * the columns are the stream's source, {@code valid_from} and {@code offset_seconds}.
 */
public record OffsetRows(ClockSurvey survey) {
    /** Whether a source can have only one row. */
    public boolean areConstant() {
        return survey.pipeline()
                .offsetLookup()
                .filter(offsets -> offsets.lookup().dimension().validFrom() == null)
                .isPresent();
    }

    public List<String> headings() {
        OffsetLookup offsets = survey.pipeline().offsetLookup().orElse(null);
        if (offsets == null) {
            String source = survey.pipeline().clocks().stream()
                    .flatMap(clock -> clock.offsetKey().stream())
                    .map(Column::name)
                    .findFirst()
                    .orElse("source");
            return List.of(source, "valid_from", "offset_seconds");
        }
        Dimension dimension = offsets.lookup().dimension();
        return Stream.of(
                        dimension.key().stream(), Stream.ofNullable(dimension.validFrom()), Stream.of(offsets.column()))
                .flatMap(Function.identity())
                .map(Column::name)
                .toList();
    }

    public List<List<@Nullable String>> rows() {
        List<List<@Nullable String>> rows = new ArrayList<>();
        for (SourceClock source : survey.deciding()) {
            if (areConstant()) {
                rows.add(row(source, List.of(value(source.advised()))));
            } else {
                // Where the starts are dates, the last version of a day stands for that day.
                Map<String, Long> byStart = new LinkedHashMap<>();
                source.estimate().versions().forEach((from, offset) -> byStart.put(start(from), offset));
                byStart.forEach((from, offset) -> rows.add(row(source, List.of(from, value(offset)))));
            }
        }
        // The rows replace the old ones, so a source without an estimate takes its applied offset along.
        Set<List<@Nullable String>> written =
                survey.deciding().stream().map(SourceClock::key).collect(Collectors.toCollection(HashSet::new));
        for (SourceClock source : survey.sources()) {
            if (source.hasName() && source.applied() != 0 && written.add(source.key())) {
                rows.add(row(
                        source,
                        areConstant() ? List.of(value(source.applied())) : List.of(start(0), value(source.applied()))));
            }
        }
        return rows;
    }

    private static List<@Nullable String> row(SourceClock source, List<String> values) {
        List<@Nullable String> row = new ArrayList<>(source.key());
        row.addAll(values);
        return row;
    }

    private String start(long time) {
        Dimension dimension = survey.pipeline()
                .offsetLookup()
                .map(offsets -> offsets.lookup().dimension())
                .orElse(null);
        return dimension != null && requireNonNull(dimension.validFrom()).type() == Type.DATE
                ? LocalDate.ofInstant(Micros.toInstant(time), dimension.zone()).toString()
                : Values.text(Type.TIMESTAMP, time);
    }

    private String value(long offset) {
        return survey.pipeline()
                .offsetLookup()
                .map(offsets -> offsets.value(offset))
                .orElse(BigDecimal.valueOf(offset, 6).stripTrailingZeros())
                .toPlainString();
    }
}
