package dev.tidemark.yaml;

import dev.tidemark.definition.LoadShedding;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Schedule;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Optional;

/** Reads what only a server uses: a pipeline's {@code schedule}, and a stream's {@code shed}. */
final class ServiceReader {
    private static final long DEFAULT_KEEP = 10;

    private ServiceReader() {}

    static Schedule schedule(Section pipeline, Node node) {
        Section section = pipeline.child(node, "the schedule", "cron", "zone", "every", "keep", "keep_for");
        int keep =
                (int) Math.min(section.optional("keep", Node::positiveInteger).orElse(DEFAULT_KEEP), Integer.MAX_VALUE);
        long keepFor = section.optional("keep_for", Node::duration).orElse(0L);
        Optional<Schedule.Timing> timing;
        if (section.has("every")) {
            section.refuse("cannot go with 'every'", "cron", "zone");
            timing = section.optional("every", ServiceReader::every);
        } else {
            ZoneId zone = section.optional("zone", Node::zone).orElse(ZoneOffset.UTC);
            timing = section.required(
                    "cron", "five fields such as \"0 2 * * *\"; or else 'every'", fields -> cron(fields, zone));
        }
        return new Schedule(timing.orElseThrow(Problem::followOn), keep, keepFor);
    }

    private static Schedule.Timing every(Node node) {
        if (node.duration() < Micros.SECOND) {
            throw node.expected("a duration of 1s or more");
        }
        return new Schedule.Every(node.duration());
    }

    private static Schedule.Timing cron(Node node, ZoneId zone) {
        Schedule.Cron cron = new Schedule.Cron(CronFields.plain(node.text()), zone);
        boolean fires;
        try {
            fires = cron.fields().matches("(\\S+ ){4}\\S+")
                    && cron.next(Instant.EPOCH).isBefore(Instant.EPOCH.plus(Duration.ofDays(3000)));
        } catch (IllegalArgumentException | DateTimeException malformed) {
            fires = false;
        }
        if (!fires) {
            throw node.expected(
                    "five cron fields (minute, hour, day, month, weekday) that name a time which occurs, or a nickname such as @daily");
        }
        return cron;
    }

    static LoadShedding shed(Section stream, Node node) {
        if (!node.isMap()) {
            LoadShedding.Policy policy = node.oneOf("policy", LoadShedding.Policy.class);
            if (policy == LoadShedding.Policy.DROP) {
                throw node.problem("dropping needs a limit: write shed: {policy: drop, max_share: 1%}.");
            }
            return new LoadShedding(policy, BigDecimal.ZERO);
        }
        Section section = stream.child(node, "'shed'", "policy", "max_share");
        LoadShedding.Policy policy = section.required(
                        "policy", "defer, route or drop", value -> value.oneOf("policy", LoadShedding.Policy.class))
                .orElseThrow(Problem::followOn);
        if (policy != LoadShedding.Policy.DROP) {
            section.refuse("is only for the policy drop", "max_share");
            return new LoadShedding(policy, BigDecimal.ZERO);
        }
        return new LoadShedding(
                policy,
                section.required("max_share", "the highest share of rows to drop, such as 1%", RunPolicyReader::share)
                        .orElse(BigDecimal.ZERO));
    }
}
