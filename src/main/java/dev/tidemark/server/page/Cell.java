package dev.tidemark.server.page;

import dev.tidemark.audit.status.Health;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.model.Heading;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Refusal;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A piece of text on a page. The templates escape it.
 *
 * @param style its CSS classes
 * @param whole the text in full, where it was cut short
 */
public record Cell(
        String text,
        @Nullable String href,
        @Nullable String style,
        @Nullable String whole) {
    static final Cell BLANK = of("");

    /** A long fraction is cut after three decimals or, in a number below 1, after four significant digits. */
    private static final Pattern LONG_FRACTION = Pattern.compile("(-?0\\.0*+\\d{4}|-?[1-9]\\d*\\.\\d{3})\\d{4,}");

    private static final int LONGEST = 200;

    static Cell of(String text) {
        return new Cell(text, null, null, null);
    }

    static Cell link(String text, Object href) {
        return of(text).to(href);
    }

    static Cell pipeline(String name) {
        return link(name, PageAddress.pipeline(name));
    }

    static Cell run(int id) {
        return link("Run " + id, PageAddress.run(id)).as("name");
    }

    /** A pipeline's or a run's health, in a word or two. */
    static Cell health(Health health) {
        return of(health.label())
                .as(
                        switch (health.level()) {
                            case OK -> "tag good";
                            case NOTICE -> "tag";
                            case WARNING -> "tag warn";
                            case ERROR -> "tag bad";
                        });
    }

    /** A time by the wall clock, to the second. */
    static Cell moment(Instant time) {
        return time(time.truncatedTo(ChronoUnit.SECONDS));
    }

    static Cell number(long count) {
        return of(Words.number(count)).as("number");
    }

    static Cell time(Instant time) {
        return value(Heading.Kind.TIMESTAMP, time.toString());
    }

    static Cell time(long micros) {
        return time(Micros.toInstant(micros));
    }

    /** A status, an outcome or an effect, coloured by what it means. */
    static Cell state(String word) {
        return of(word).as(
                        switch (word) {
                            case "succeeded", "passed", "added", "suggested" -> "tag good";
                            case "failed", "blocked", "killed", "refused", "late", "removed", "retraction" -> "tag bad";
                            case "corrected",
                                    "correction",
                                    "backfilled",
                                    "changed",
                                    "warned",
                                    "stalled",
                                    "too little decided",
                                    Refusal.PARTLY_LATE -> "tag warn";
                            default -> "tag";
                        });
    }

    static Cell value(QueryResult.Row row, String column) {
        return value(
                row.headings().stream()
                        .filter(heading -> heading.name().equals(column))
                        .findFirst()
                        .orElseThrow()
                        .kind(),
                row.get(column));
    }

    static Cell value(Heading.Kind kind, @Nullable String text) {
        if (text == null) {
            return of("NULL").as(kind == Heading.Kind.NUMBER ? "number faint" : "faint");
        }
        if (kind == Heading.Kind.TIMESTAMP) {
            return of(text.replace('T', ' ').replace("Z", "")).as("time");
        }
        if (kind == Heading.Kind.NUMBER) {
            Matcher fraction = LONG_FRACTION.matcher(text);
            return fraction.matches() ? new Cell(fraction.group(1) + "…", null, "number", text) : of(text).as("number");
        }
        return text.codePointCount(0, text.length()) > LONGEST
                ? new Cell(text.substring(0, text.offsetByCodePoints(0, LONGEST)) + "…", null, null, text)
                : of(text);
    }

    Cell to(Object target) {
        return new Cell(text, target.toString(), style, whole);
    }

    Cell as(String newStyle) {
        return new Cell(text, href, newStyle, whole);
    }

    boolean isNumber() {
        return style != null && style.startsWith("number");
    }
}
