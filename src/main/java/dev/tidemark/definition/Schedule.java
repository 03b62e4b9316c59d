package dev.tidemark.definition;

import com.github.kagkarlsson.scheduler.task.ExecutionComplete;
import com.github.kagkarlsson.scheduler.task.schedule.CronSchedule;
import com.github.kagkarlsson.scheduler.task.schedule.CronStyle;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.Locale;

/**
 * When a server runs a pipeline, and what it prunes afterwards.
 *
 * @param keep how many of the newest runs keep their results
 * @param keepFor how long, in microseconds, every run keeps its results, even if it is not among the newest
 */
public record Schedule(Timing timing, int keep, long keepFor) {
    /** Computes the firing times. Its {@code toString} is shown to users, and differs whenever the timing does. */
    public sealed interface Timing {
        /** The first firing after an instant. Firings that were missed before that instant are not made up. */
        Instant next(Instant after);
    }

    /** At each multiple of a period since the epoch. */
    public record Every(long period) implements Timing {
        @Override
        public Instant next(Instant after) {
            return Micros.toInstant((Math.floorDiv(Micros.of(after), period) + 1) * period);
        }

        @Override
        public String toString() {
            return "every " + Micros.formatDuration(period);
        }
    }

    /**
     * A five-field cron schedule in a time zone. When daylight saving skips a scheduled time, it fires at the moment of
     * the change. When a time occurs twice, it fires only the first time. A schedule whose hour field is {@code *} is
     * different: it fires in every hour that really passes, including a repeated one.
     */
    public record Cron(String fields, ZoneId zone) implements Timing {
        @Override
        public Instant next(Instant after) {
            return fields.matches("\\S+ \\* .*") ? nextInAnyHour(after) : nextTimeOfDay(after);
        }

        private Instant nextInAnyHour(Instant after) {
            ZoneOffset offset = zone.getRules().getOffset(after);
            Instant next = match(LocalDateTime.ofInstant(after, offset)).toInstant(offset);
            ZoneOffsetTransition change = zone.getRules().nextTransition(after);
            while (change != null && !next.isBefore(change.getInstant())) {
                next = match(change.getDateTimeAfter().minusSeconds(1)).toInstant(change.getOffsetAfter());
                change = zone.getRules().nextTransition(change.getInstant());
            }
            return next;
        }

        private Instant nextTimeOfDay(Instant after) {
            for (LocalDateTime local = match(LocalDateTime.ofInstant(after, zone)); ; local = match(local)) {
                ZoneOffsetTransition change = zone.getRules().getTransition(local);
                Instant next = change != null && change.isGap()
                        ? change.getInstant()
                        : local.atZone(zone).toInstant();
                if (next.isAfter(after)) {
                    return next;
                }
            }
        }

        /**
         * The next local time that matches the fields. The library is called in UTC, so that it never sees a daylight
         * saving change; the callers handle those.
         */
        private LocalDateTime match(LocalDateTime after) {
            Instant from = after.truncatedTo(ChronoUnit.MINUTES).toInstant(ZoneOffset.UTC);
            return LocalDateTime.ofInstant(
                    new CronSchedule(fields.toUpperCase(Locale.ROOT), ZoneOffset.UTC, CronStyle.UNIX)
                            .getNextExecutionTime(ExecutionComplete.simulatedSuccess(from)),
                    ZoneOffset.UTC);
        }

        @Override
        public String toString() {
            return "cron " + fields + " in " + (zone.equals(ZoneOffset.UTC) ? "UTC" : zone);
        }
    }

    @Override
    public String toString() {
        return timing.toString();
    }
}
