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
 * @param keepFor how long, in microseconds, any run keeps them
 */
public record Schedule(Timing timing, int keep, long keepFor) {
    /** Says when the firings are. Its text names it for people, and changes when it does. */
    public sealed interface Timing {
        /** The first firing after an instant. However many were missed before that, there is only this one. */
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
     * Five cron fields, on a zone's clock. A time of day fires once on a day when the clocks change: if it is skipped,
     * at the change, and if it is repeated, the first time. A schedule for every hour follows the hours as they pass.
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

        /** The next reading of a clock that never changes, which is all that the library is asked for. */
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
