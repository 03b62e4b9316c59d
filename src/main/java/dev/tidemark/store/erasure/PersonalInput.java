package dev.tidemark.store.erasure;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Personal;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Definitions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A stored input, as the last definition that had it declares it. It may have been retired since.
 *
 * @param personal also has the retired columns that were personal, or were computed from what is personal now
 * @param otherRetired the retired text and JSON columns that an erasure keeps
 */
public record PersonalInput(Input input, Personal personal, List<String> otherRetired) {
    /** Every input that has a table, whether or not it has personal columns. */
    public static List<PersonalInput> all(Transaction transaction) {
        Map<String, List<Input>> histories = new LinkedHashMap<>();
        new Definitions(transaction)
                .all()
                .forEach(definition -> definition
                        .inputs()
                        .forEach((name, input) -> histories
                                .computeIfAbsent(name, first -> new ArrayList<>())
                                .add(input)));
        return histories.values().stream()
                .map(PersonalInput::of)
                .filter(each -> transaction.execute(
                        "select where to_regclass(" + Sql.literal(Sql.table(each.input)) + ") is not null"))
                .toList();
    }

    private static PersonalInput of(List<Input> history) {
        Input last = history.get(history.size() - 1);
        Personal now = last.personal();
        Predicate<String> isRetired = name -> last.column(name).isEmpty();
        Set<String> emptied = new LinkedHashSet<>(now.emptied());
        Set<String> others = new LinkedHashSet<>();
        for (Input earlier : history) {
            Stream.of(earlier.personal(), Personal.of(earlier.fileColumns(), now.subject(), now.emptied()))
                    .flatMap(personal -> personal.columns().stream())
                    .filter(isRetired)
                    .forEach(emptied::add);
            earlier.columns().stream()
                    .filter(column -> column.type().holdsText())
                    .map(Column::name)
                    .filter(isRetired)
                    .forEach(others::add);
        }
        others.removeAll(emptied);
        return new PersonalInput(
                last, new Personal(now.subject(), now.recomputed(), List.copyOf(emptied)), List.copyOf(others));
    }

    public String name() {
        return input.name();
    }

    public Optional<Column> subject() {
        return Optional.ofNullable(personal.subject()).flatMap(input::column);
    }
}
