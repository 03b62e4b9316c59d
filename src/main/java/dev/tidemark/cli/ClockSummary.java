package dev.tidemark.cli;

import dev.tidemark.audit.ClockSurvey;
import dev.tidemark.audit.OffsetRows;
import dev.tidemark.audit.SourceClock;
import dev.tidemark.audit.clock.Stretch;
import dev.tidemark.definition.Micros;
import dev.tidemark.json.Json;
import dev.tidemark.text.ClockText;
import dev.tidemark.yaml.OffsetsYaml;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What {@code tune --clocks} prints. */
record ClockSummary(ClockSurvey survey) {
    private boolean isInDimension() {
        return survey.pipeline().offsetLookup().isPresent();
    }

    /** The YAML is last, so that it is easy to copy. */
    List<String> lines() {
        List<String> lines = new ArrayList<>(QueryResults.table(
                ClockText.HEADINGS,
                survey.sources().stream().map(ClockText::cells).toList(),
                survey.sources().size()));
        lines.add("");
        lines.addAll(new ClockText(survey).legend());
        if (survey.followsColumn()) {
            lines.add("No clock_offsets are suggested for a watermark that follows a column.");
        } else if (survey.deciding().isEmpty()) {
            lines.add("No source has both a name and an estimate, so there are no clock_offsets to suggest.");
        } else if (isInDimension()) {
            lines.add("The offsets of " + survey.pipeline().name() + " are in "
                    + survey.pipeline()
                            .offsetLookup()
                            .orElseThrow()
                            .lookup()
                            .dimension()
                            .name() + ". --csv writes the rows to load into it.");
        } else {
            lines.add("Give " + survey.pipeline().name() + " these:");
            lines.add("");
            lines.addAll(OffsetsYaml.lines(survey.offsets()));
        }
        return lines;
    }

    /** {@code asRows} says whether the offsets are given as rows for a dimension. */
    List<String> warnings(boolean asRows) {
        return new ClockText(survey).warnings(!(asRows || isInDimension()) || new OffsetRows(survey).areConstant());
    }

    Object json() {
        Map<String, String> offsets = new LinkedHashMap<>();
        if (!isInDimension()) {
            survey.offsets().forEach((source, offset) -> offsets.put(source, Micros.formatDuration(offset)));
        }
        return Json.object(
                "pipeline",
                survey.pipeline().name(),
                "transit_seconds",
                seconds(survey.transit()),
                "sources",
                survey.sources().stream().map(ClockSummary::json).toList(),
                "clock_offsets",
                isInDimension() ? null : offsets,
                "warnings",
                warnings(/* asRows= */ false));
    }

    private static Object json(SourceClock source) {
        Optional<Stretch> latest = source.estimate().latest();
        return Json.object(
                "stream",
                source.stream(),
                "source",
                source.key().size() == 1 ? source.key().get(0) : null,
                "key",
                source.key(),
                "rows",
                source.rows(),
                "offset_seconds",
                latest.map(stretch -> seconds(stretch.offset())).orElse(null),
                "margin_seconds",
                latest.map(stretch -> seconds(stretch.margin())).orElse(null),
                "drift_ppm",
                latest.map(ClockSummary::ppm).orElse(null),
                "jitter_seconds",
                latest.map(stretch -> seconds(stretch.jitter())).orElse(null),
                "applied_seconds",
                seconds(source.applied()),
                "confidence",
                ClockText.confidence(source),
                "notes",
                ClockText.notes(source),
                "stretches",
                source.estimate().stretches().stream()
                        .map(stretch -> Json.object(
                                "from",
                                Micros.toInstant(stretch.from()),
                                "to",
                                Micros.toInstant(stretch.to()),
                                "first_offset_seconds",
                                seconds(stretch.firstOffset()),
                                "last_offset_seconds",
                                seconds(stretch.lastOffset())))
                        .toList());
    }

    private static BigDecimal ppm(Stretch stretch) {
        return BigDecimal.valueOf(Math.round(stretch.drift() * 1e9), 3);
    }

    private static BigDecimal seconds(long micros) {
        return BigDecimal.valueOf(micros, 6);
    }
}
