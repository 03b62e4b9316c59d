package dev.tidemark.yaml;

import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** Rewrites cron expressions that crontab accepts into a form that the scheduling library accepts too. */
final class CronFields {
    private static final Map<String, String> NICKNAMES = Map.of(
            "@yearly", "0 0 1 1 *",
            "@annually", "0 0 1 1 *",
            "@monthly", "0 0 1 * *",
            "@weekly", "0 0 * * 0",
            "@daily", "0 0 * * *",
            "@midnight", "0 0 * * *",
            "@hourly", "0 * * * *");
    private static final int[] LOWEST = {0, 0, 1, 1, 0};
    private static final int[] HIGHEST = {59, 23, 31, 12, 6};
    private static final int WEEKDAY = 4;
    private static final Pattern STEPPED = Pattern.compile("(?<![^,])(\\*|\\w+)(?:-\\w+)?/(\\d{1,9})(?![^,])");

    private CronFields() {}

    /**
     * Returns an equivalent five-field expression. Text with another number of fields is left for the caller to refuse.
     */
    static String plain(String written) {
        String[] fields = NICKNAMES
                .getOrDefault(written.strip().toLowerCase(Locale.ROOT), written)
                .strip()
                .split("\\s+", -1);
        if (fields.length == LOWEST.length) {
            // The library counts Sunday as 7, so a range that starts there would run backwards.
            fields[WEEKDAY] = fields[WEEKDAY]
                    .replaceAll("(?i)(?<![^,])(sun|7)-sun\\b", "0")
                    .replaceAll("(?i)(?<![^,])sun-", "0-");
            Arrays.setAll(fields, place -> withoutLongSteps(fields[place], place));
        }
        return String.join(" ", fields);
    }

    /**
     * Replaces an item whose step is too large for its field by its first value. In minutes, {@code 5/90} becomes 5.
     */
    private static String withoutLongSteps(String field, int place) {
        return STEPPED.matcher(field).replaceAll(item -> {
            if (Integer.parseInt(item.group(2)) <= HIGHEST[place] + (place == WEEKDAY ? 1 : 0)) {
                return item.group();
            }
            return item.group(1).equals("*") ? String.valueOf(LOWEST[place]) : item.group(1);
        });
    }
}
