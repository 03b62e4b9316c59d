package dev.tidemark.store.expression;

/** The settings under which expressions are compiled and evaluated, so that they give the same result on any server. */
public final class ExpressionSettings {
    public static final String SETTINGS = """
            set local lc_time = 'C'; set local lc_numeric = 'C'; set local lc_monetary = 'C';
            set local timezone_abbreviations = 'Default'; set local xmloption = content; set local xmlbinary = base64;
            set local search_path = pg_catalog, public; set local jit = off""";

    private ExpressionSettings() {}
}
