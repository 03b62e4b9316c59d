package dev.tidemark.server.page;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A form that asks for a page.
 *
 * @param action the page's path, and perhaps a fragment
 * @param reset a link to the page without the form's choices; null if none is made
 */
public record Form(
        String action,
        List<Field> fields,
        String button,
        @Nullable Cell reset) {
    /** An input. Its {@code type} is that of HTML: text, hidden or checkbox. */
    public record Field(String type, String label, String name, String value, String placeholder) {
        /** A text field that holds what the user typed. */
        static Field text(PageAddress address, String label, String name, String placeholder) {
            return new Field("text", label, name, address.parameters().getOrDefault(name, ""), placeholder);
        }

        static Field checkbox(PageAddress address, String label, String name) {
            return new Field("checkbox", label, name, address.text(name), "");
        }
    }

    /** A form whose answer keeps the parameters of {@code target}. */
    static Form to(PageAddress target, String fragment, List<Field> fields, String button, @Nullable Cell reset) {
        Stream<Field> hidden = target.parameters().entrySet().stream()
                .map(kept -> new Field("hidden", "", kept.getKey(), kept.getValue(), ""));
        return new Form(
                target.path() + (fragment.isEmpty() ? "" : "#" + fragment),
                Stream.concat(hidden, fields.stream()).toList(),
                button,
                reset);
    }
}
