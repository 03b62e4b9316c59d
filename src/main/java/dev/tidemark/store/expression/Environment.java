package dev.tidemark.store.expression;

import dev.tidemark.store.Failures;
import java.util.regex.Pattern;

/** What an expression may lean on, fixed so that it gives the same answer on any server and any day. */
final class Environment {
    static final String SETTINGS = """
            set local datestyle = 'ISO, YMD'; set local intervalstyle = 'postgres'; set local extra_float_digits = 1;
            set local lc_time = 'C'; set local lc_numeric = 'C'; set local lc_monetary = 'C';
            set local bytea_output = 'hex'; set local standard_conforming_strings = on;
            set local search_path = pg_catalog, public; set local jit = off""";

    private static final Pattern CLOCK_WORD = Pattern.compile("(?i)(?<![a-z])(now|today|tomorrow|yesterday)(?![a-z])");

    private Environment() {}

    /**
     * Spoils the words that read the clock when they are cast to a time. A text that then fails to be a time, and did
     * not before, was being read as one.
     */
    static String spoilClockWords(String text) {
        return CLOCK_WORD.matcher(text).replaceAll("xx$1");
    }

    static boolean isBadTime(Throwable failure) {
        return Failures.state(failure).equals("22007");
    }
}
