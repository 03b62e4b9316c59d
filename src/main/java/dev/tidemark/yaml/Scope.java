package dev.tidemark.yaml;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import dev.tidemark.plan.ResultColumn;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * The columns that a setting may refer to. A reference to a column whose declaration had an error is not reported as a
 * second error.
 */
final class Scope {
    private final String owner;
    private final Map<String, Column> columns = new LinkedHashMap<>();
    private final Set<String> broken = new HashSet<>();

    /** The columns that hold lists. They are carried along, but nothing can read them. */
    private final Set<String> lists = new HashSet<>();

    private boolean incomplete;
    private Hint hint;

    Scope(String owner, Hint hint) {
        this.owner = owner;
        this.hint = hint;
    }

    /** The scope of a result's row, whose columns must be numbered from 0. */
    static Scope of(String owner, List<ResultColumn> row) {
        Scope scope = new Scope(owner, Hint.UPSTREAM);
        for (ResultColumn column : row) {
            scope.add(column.name(), column.type());
            if (column.array()) {
                scope.lists.add(column.name());
            }
        }
        return scope;
    }

    /** Stands for the scope of something whose declaration had an error. */
    static Scope unknown() {
        Scope scope = new Scope("", Hint.COMPUTE);
        scope.markIncomplete();
        return scope;
    }

    Scope copy() {
        Scope copy = new Scope(owner, hint);
        copy.columns.putAll(columns);
        copy.broken.addAll(broken);
        copy.lists.addAll(lists);
        copy.incomplete = incomplete;
        return copy;
    }

    /** Says where an expression belongs, if one is given for a name from now on. */
    void pointTo(Hint next) {
        hint = next;
    }

    List<Column> columns() {
        return List.copyOf(columns.values());
    }

    /** Records that an earlier error left some columns unknown. Unknown names are no longer reported after this. */
    void markIncomplete() {
        incomplete = true;
    }

    /** Whether an expression's text might refer to a column whose declaration had an error. */
    boolean isDoubtful(String text) {
        return incomplete || broken.stream().anyMatch(text::contains);
    }

    /** Adds a column that the definition names. */
    Column declare(Node name, Supplier<Type> type) {
        if (columns.containsKey(name.text())) {
            throw name.problem("there is already a column '" + name.text()
                    + "' here. Give this one another name, as in {" + name.text() + "_2: ...}.");
        }
        broken.add(name.text());
        Column column = add(name.newName(0), type.get());
        broken.remove(name.text());
        return column;
    }

    /** Adds a column of Tidemark's own. */
    Column add(String name, Type type) {
        Column column = new Column(columns.size(), name, type);
        columns.put(name, column);
        return column;
    }

    /** The columns that settings and expressions may read. The {@code _seq} columns that lookups add are left out. */
    List<Column> readable() {
        return columns.values().stream()
                .filter(column ->
                        !column.name().startsWith("_") || column.name().equals(Column.ARRIVED_AT))
                .filter(column -> !lists.contains(column.name()))
                .toList();
    }

    Column find(Node name) {
        return find(name, name.text());
    }

    Column find(Node at, String name) {
        if (lists.contains(name)) {
            throw at.problem(
                    "'" + name + "' is a list, which cannot be read here. Aggregate its values upstream instead.");
        }
        return readable().stream()
                .filter(column -> column.name().equals(name))
                .findFirst()
                .orElseThrow(() -> unknown(at, name));
    }

    private Problem unknown(Node at, String name) {
        if (incomplete || broken.contains(name)) {
            return Problem.followOn();
        }
        if (Hint.isExpression(name, columns.keySet())) {
            return hint.problem(at, name, "a column's name");
        }
        boolean isField = name.contains(".") && columns.containsKey(name.substring(0, name.indexOf('.')));
        return at.problem(owner + " has no column " + Words.quote(name) + ". "
                + (isField
                        ? "To read a nested field, declare a column for it in the input, with a 'path'."
                        : Words.suggest(
                                name, readable().stream().map(Column::name).toList())));
    }

    Column find(Node name, Predicate<Type> fits, String wanted) {
        Column column = find(name);
        if (!fits.test(column.type())) {
            throw name.problem("'" + column.name() + "' is " + column.type() + ", but this needs " + wanted + ".");
        }
        return column;
    }

    Column findTime(Node name) {
        return find(name, Type::isTime, "a timestamp or date column");
    }

    /** Resolves a list of column names, which must not be empty or name a column twice. */
    List<Column> findAll(Node names, Section section) {
        if (names.isMap()) {
            throw names.problem("this takes a list of columns' names, and no expression. " + hint.advice());
        }
        if (names.items().isEmpty()) {
            throw names.problem("this list needs at least one column.");
        }
        // Inside brackets, YAML splits a call at its commas. Only the first piece is reported.
        names.items().stream()
                .filter(name -> name.isText() && name.text().matches(".*\\w\\([^)]*"))
                .findFirst()
                .ifPresent(this::find);
        List<Column> found = section.each(names.items(), this::find);
        if (found.size() < names.items().size()) {
            throw Problem.followOn();
        }
        if (Set.copyOf(found).size() < found.size()) {
            throw names.problem("this list names a column twice.");
        }
        return found;
    }

    /** Refuses to match columns of different types. */
    static void requireSameType(Node at, Column ours, Column theirs) {
        if (ours.type() != theirs.type()) {
            throw at.problem("'" + ours.name() + "' is " + ours.type() + " and cannot match '" + theirs.name()
                    + "', which is " + theirs.type() + ". Declare both with one type.");
        }
    }
}
