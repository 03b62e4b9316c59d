package dev.tidemark.store.expression;

import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits SQL into code, string constants and quoted names, and drops its comments. */
public final class SqlText {
    enum Kind {
        CODE,
        STRING,
        NAME
    }

    record Piece(Kind kind, String text) {}

    private static final Pattern TOKEN = Pattern.compile("""
            (?<string> [eE]'(?:[^'\\\\]++|\\\\.|'')*+' | '(?:[^']++|'')*+' | (?<tag>\\$(?:[\\p{L}_][\\p{L}\\d_]*)?\\$).*?\\k<tag> )
            | (?<name> "(?:[^"]++|"")*+" )
            | (?<comment> --[^\\n\\r]*+ | /\\*(?:(?!/\\*).)*?\\*/ )
            | (?<code> ::text\\b(?!\\[) | [\\w\\x{80}-\\x{10FFFF}][\\w$\\x{80}-\\x{10FFFF}]*+ | (?!/\\*)[^'"$] )
            """, Pattern.COMMENTS | Pattern.DOTALL);

    private final List<Piece> pieces = new ArrayList<>();

    /** Refuses a text that could reach outside the parentheses that it is put in. */
    public SqlText(String sql) {
        Matcher token = TOKEN.matcher(sql);
        int depth = 0;
        for (int at = 0; at < sql.length(); at = token.end()) {
            if (!token.region(at, sql.length()).lookingAt()) {
                throw TidemarkException.input("has a quote or a comment that does not end.");
            }
            String text = token.group();
            depth += text.equals("(") ? 1 : text.equals(")") ? -1 : 0;
            if (depth < 0 || text.equals(";")) {
                throw TidemarkException.input("must be one expression, with its parentheses paired and no ';'.");
            }
            Kind kind =
                    token.group("string") != null ? Kind.STRING : token.group("name") != null ? Kind.NAME : Kind.CODE;
            pieces.add(new Piece(kind, token.group("comment") == null ? text : " "));
        }
        if (depth > 0) {
            throw TidemarkException.input("leaves a parenthesis open. Inside { }, quote a value that holds a comma.");
        }
    }

    String map(Function<Piece, String> change) {
        return pieces.stream().map(change).collect(joining());
    }

    @Override
    public String toString() {
        return map(Piece::text);
    }
}
