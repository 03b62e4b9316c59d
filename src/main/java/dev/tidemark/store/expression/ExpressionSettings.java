package dev.tidemark.store.expression;

/** The settings under which expressions are compiled and evaluated, so that they give the same result on any server. */
public final class ExpressionSettings {
    /** The name of the set of zone letters. PostgreSQL reads a file each time that it is set. */
    static final String ABBREVIATIONS = "'Default'";

    static final String CHEAP_SETTINGS = """
            set local lc_time = 'C'; set local lc_numeric = 'C'; set local lc_monetary = 'C';
            set local xmloption = content; set local xmlbinary = base64;
            set local search_path = pg_catalog, public; set local jit = off""";

    public static final String SETTINGS = CHEAP_SETTINGS + "; set local timezone_abbreviations = " + ABBREVIATIONS;

    private ExpressionSettings() {}
}
