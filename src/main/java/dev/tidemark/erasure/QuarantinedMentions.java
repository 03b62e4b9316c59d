package dev.tidemark.erasure;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Type;
import dev.tidemark.ingest.RowParser;
import dev.tidemark.ingest.value.JsonText;
import dev.tidemark.store.catalog.Quarantine;
import dev.tidemark.store.erasure.PersonalInput;
import dev.tidemark.store.erasure.Subjects;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.text.StringEscapeUtils;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a quarantined row mentions an erased subject. Such a row could not be read, and its cells may have
 * slipped, so all of its text is searched.
 */
final class QuarantinedMentions implements BiPredicate<String, Quarantine.Entry> {
    private static final Pattern IDENTIFIER = Pattern.compile("[\\p{L}\\p{N}]+([._@+-]+[\\p{L}\\p{N}]+)*");
    private static final Pattern ESCAPE = Pattern.compile("\\\\+(u\\p{XDigit}{4}|[bfnrt\"/])");

    private record Subject(Input input, Column column, Mentions values) {}

    private final Mentions telling;
    private final Mentions inAnyCase;
    private final Map<String, Subject> byInput = new HashMap<>();

    /**
     * @param telling the values that count in any input's rows
     * @param personal those of them that count in any case, as an address does
     * @param subjects by subject column. A short number counts only in the inputs that have that subject.
     */
    QuarantinedMentions(
            Mentions telling, Set<String> personal, List<PersonalInput> inputs, Map<String, Set<String>> subjects) {
        this.telling = telling;
        inAnyCase = new Mentions(
                personal.stream().map(value -> value.toLowerCase(Locale.ROOT)).toList());
        inputs.forEach(stored -> stored.subject()
                .ifPresent(column -> byInput.put(
                        stored.name(),
                        new Subject(
                                stored.input(),
                                column,
                                new Mentions(subjects.getOrDefault(column.name(), Set.of()))))));
    }

    @Override
    public boolean test(String input, Quarantine.Entry row) {
        String raw = row.content() + "\n" + String.join("\n", row.reasons());
        String text = raw + "\n" + raw.replace("\\\\", "\\") + "\n" + unescaped(raw);
        Subject subject = byInput.get(input);
        if (subject == null) {
            return isMentioned(text);
        }
        String own = ownSubject(subject, row.content());
        if (own == null) {
            return isMentioned(text) || subject.values.areIn(text);
        }
        if (subject.values.has(own)) {
            return true;
        }
        // Someone else's name may have the subject's in it, as jo.ann@example.com has ann@example.com.
        return isMentioned(telling.areIn(own) && !telling.has(own) ? text.replace(own, " ") : text);
    }

    private boolean isMentioned(String text) {
        return telling.areIn(text) || inAnyCase.areIn(text.toLowerCase(Locale.ROOT));
    }

    /** A line of broken JSON is stored as a JSON string, so its own escapes are escaped again. */
    private static String unescaped(String json) {
        return ESCAPE.matcher(json)
                .replaceAll(escape -> Matcher.quoteReplacement(StringEscapeUtils.unescapeJson("\\" + escape.group(1))));
    }

    /** The value in the row's own cell for the subject, if it has one that looks whole. */
    private static @Nullable String ownSubject(Subject subject, String content) {
        if (!content.startsWith("{")) {
            return null;
        }
        Map<String, @Nullable Object> cells = JsonText.members(content);
        List<String> names = List.copyOf(cells.keySet());
        List<Integer> found = RowParser.cellsOf(subject.input, subject.column, names);
        boolean isCell = found.size() == 1
                && subject.input.fileColumns().get(subject.column.position()).isCell();
        String value = isCell
                ? Objects.toString(cells.get(names.get(found.get(0))), "").strip()
                : "";
        if (subject.column.type() == Type.INTEGER) {
            return Subjects.asInteger(value).map(String::valueOf).orElse(null);
        }
        return IDENTIFIER.matcher(value).matches() ? value : null;
    }
}
