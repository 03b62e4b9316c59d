package dev.tidemark.erasure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Workbench;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PersonalDefinitionTest {
    private static final String YAML = """
            streams:
              s: {id: id, time: at, personal: {subject: who, columns: [email]},
                  columns: {id: text, who: text, email: text, n: integer, at: timestamp}}
            dimensions:
              d: {key: [who], personal: {subject: who, columns: [name]}, columns: {who: text, name: text}}
            pipelines:
              p: {from: s}
            """;

    private static final String WINDOW = "window: {type: tumbling, size: 1m}, late: {allowed: 1h}";

    @RegisterExtension
    final Workbench bench = new Workbench();

    private static String edited(String from, String to) {
        assertThat(YAML).contains(from);
        return YAML.replace(from, to.replace("WINDOW", WINDOW));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            [email]       | [at]                            | that is the stream's 'time'
            [email]       | [id]                            | that is the stream's 'id'
            id: id,       | source: email,                  | that is the stream's 'source'
            {id: text, who: text, email: text, | {who: text, email: text, id: {compute: md5(email)}, | is computed from a listed column
            key: [who]    | key: [who, name]                | that is the dimension's 'key'
            [email]       | [who]                           | 'who' is the subject
            [email]       | [emial]                         | Did you mean 'email'
            {subject: who, columns: [email]} | {subject: at} | a text or integer column
            {subject: who, columns: [email]} | [email]      | {subject: COLUMN
            {who: text, name | {who: integer, name          | has another type in s
            {from: s}     | {from: s, dedup: {by: [email]}} | p needs 'email' for 'dedup'
            {from: s}     | {from: s, lookups: [{dimension: d, match: {email: who}, select: [name]}]} | for the lookup 'd'
            {from: s}     | {from: s, derive: {e: lower(email)}, window: {type: session, gap: 1m}, group_by: [e], aggregates: {c: count}, late: {allowed: 1h}} | p needs 'e' for its sessions, but an erasure empties s.email
            """)
    void aColumnThatNullWouldBreakCannotBePersonal(String from, String to, String words) {
        bench.tryApply(edited(from, to)).failed(2, words);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {from: s}   | {from: s, where: email is not null} | 'where' depends on s.email
            {from: s}   | {from: s, WINDOW, aggregates: {c: count_distinct(email)}} | 'c' depends on s.email
            {from: s}   | {from: s, lookups: [{dimension: d, match: {id: who}, select: [name]}]} | matches d.who with id
            {from: s}   | {from: s, checks: {full: {kind: completeness, columns: [email], min: 99%, severity: warn}}} | the check 'full' counts the NULLs
            n: integer  | n: {compute: length(email)}         | s.n is computed from email, but an erasure keeps it
            email: text | raw: text, email: {compute: lower(raw)} | computed from raw, which an erasure keeps
            personal: {subject: who, columns: [name]}, | ~~   | d has the column who, but an erasure keeps it there
            """)
    void applyWarnsOfWhatAnErasureWouldChangeOrLeave(String from, String to, String words) {
        assertThat(bench.apply(edited(from, to)).err()).contains(words);
    }

    @Test
    void aLaterApplyMayAddItAndRunsContinue() {
        bench.apply(YAML.replaceAll("personal: \\{[^}]*},", ""));
        bench.load("s", "id,who,email,n,at\n1,u7,u7@example.com,1,2026-01-01\n");
        bench.run();
        bench.tidemark("erase", "who=u7").failed(2, "No stream or dimension has the subject 'who'");

        assertThat(bench.apply(YAML).err()).isEmpty();

        assertThat(bench.run().out()).contains("continuing after the first 1");
        bench.tidemark("erase", "who=u7").succeeded();
        assertThat(People.leaks(bench, "u7")).isEmpty();
    }
}
