package dev.tidemark.cli;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A time on the command line. */
final class TimeArgument {
    private static final Pattern FORM =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(?:[T ](\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d+)?)?) ?(Z|[+-][\\d:]+)?)?");

    private TimeArgument() {}

    /** Reads ISO 8601 as microseconds. Without an offset it is UTC, whatever the machine's zone. */
    static long parse(String option, String text) {
        Matcher parts = FORM.matcher(text.strip());
        try {
            if (!parts.matches()) {
                throw new DateTimeException(text);
            }
            return Micros.of(LocalDate.parse(parts.group(1))
                    .atTime(LocalTime.parse(Objects.toString(parts.group(2), "00:00")))
                    .toInstant(ZoneOffset.of(Objects.toString(parts.group(3), "Z"))));
        } catch (DateTimeException wrong) {
            throw TidemarkException.input(
                    option + " takes a time such as 2026-01-31 or 2026-01-31T09:30:00+01:00, not " + Words.quote(text)
                            + ".",
                    wrong);
        }
    }
}
