package dev.tidemark.store.expression;

import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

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
            | (?<code> ::text\\b(?:\\[\\])? | [\\w\\x{80}-\\x{10FFFF}][\\w$\\x{80}-\\x{10FFFF}]*+ | (?!/\\*)[^'"$] )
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

    /**
     * A parenthesized group in an expression, as PostgreSQL prints it. For example, in {@code lower(a)::date} the call
     * is {@code lower}, the written text is {@code a}, and the cast is to {@code date}.
     *
     * @param call the function name before the parentheses, or empty
     * @param written the original text between the parentheses
     * @param changed that text after its nested groups have been replaced
     * @param castTo the bare name of the type that follows them after {@code ::}, if any
     * @param arguments what precedes a RETURNING clause, as written
     * @param returned the bare name of that clause's type, if there is one
     */
    record Group(String call, String written, String changed, String castTo, String arguments, String returned) {
        @Override
        public String toString() {
            return call + "(" + changed + ")";
        }
    }

    /** Each division in an expression as PostgreSQL prints it, with its operands and without their strings. */
    public List<String> divisions() {
        List<String> divisions = new ArrayList<>();
        new SqlText(map(piece -> piece.kind() == Kind.STRING ? "" : piece.text())).mapGroups(group -> {
            if (group.changed().contains(" / ")) {
                divisions.add(group.written());
            }
            return "";
        });
        return divisions;
    }

    /** Replaces each group, with its call, from the inside out. */
    String mapGroups(Function<Group, String> change) {
        return mapGroups(0, pieces.size(), change);
    }

    private String mapGroups(int from, int to, Function<Group, String> change) {
        StringBuilder text = new StringBuilder();
        for (int at = from; at < to; at++) {
            boolean isCall = text(at + 1).equals("(") && text(at).matches("(?s)[\\p{L}_\"].*");
            int open = isCall ? at + 1 : at;
            if (!text(open).equals("(")) {
                text.append(text(at));
                continue;
            }
            int close = find(")", open + 1);
            int returning = Math.min(find("RETURNING", open + 1), close);
            text.append(change.apply(new Group(
                    isCall ? text(at) : "",
                    text(open + 1, close),
                    mapGroups(open + 1, close, change),
                    text(close + 1, close + 3).equals("::") ? typeAt(close + 3) : "",
                    text(open + 1, returning),
                    returning < close ? typeAt(returning + 2) : "")));
            at = close;
        }
        return text.toString();
    }

    /**
     * The index of the next piece equal to {@code wanted} at this nesting depth, or else of the closing parenthesis.
     */
    private int find(String wanted, int from) {
        int at = from;
        for (int depth = 0; depth > 0 || !(text(at).equals(wanted) || text(at).equals(")")); at++) {
            depth += text(at).equals("(") ? 1 : text(at).equals(")") ? -1 : 0;
        }
        return at;
    }

    private String typeAt(int at) {
        return text(text(at + 1).equals(".") ? at + 2 : at).replace("\"", "");
    }

    private String text(int at) {
        return at < pieces.size() ? pieces.get(at).text() : "";
    }

    private String text(int from, int to) {
        return IntStream.range(from, to).mapToObj(this::text).collect(joining());
    }

    @Override
    public String toString() {
        return map(Piece::text);
    }
}
