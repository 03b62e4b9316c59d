package dev.tidemark.store.audit;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Type;
import dev.tidemark.model.Cut;
import dev.tidemark.plan.Book;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.input.Cuts;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows, other than a run's relations and a diff, that can be written out. */
public final class Selections {
    private static final ResultColumn SEQ = ResultColumn.plain("_seq", Type.INTEGER);
    private static final ResultColumn ARRIVED_AT = ResultColumn.plain(Column.ARRIVED_AT, Type.TIMESTAMP);

    private Selections() {}

    /** An input's rows in arrival order: those of a cut, or else all that are stored and not voided. */
    public static Selection ofInput(Transaction transaction, Input input, @Nullable Cut cut) {
        String rows = cut == null ? Cuts.unvoidedRows(transaction, input) : Cuts.rows(transaction, input, cut);
        return new Selection(
                input.name(), stored(input.columns()), " from " + rows + " as stored", List.of(ARRIVED_AT, SEQ));
    }

    /** The columns that an input's table has for some declared ones. */
    public static List<ResultColumn> stored(List<Column> declared) {
        return Stream.concat(
                        declared.stream().map(column -> ResultColumn.plain(column.name(), column.type())),
                        Stream.of(ARRIVED_AT, SEQ))
                .toList();
    }

    /**
     * One of the views that follow a pipeline's windows across its runs. Restatements are in the order of their
     * promotions.
     */
    public static Selection ofBook(Transaction transaction, String pipeline, Book book) {
        DiffColumns diff = DiffColumns.of(transaction, pipeline);
        if (diff.windowEnd().isEmpty()) {
            throw TidemarkException.input("The pipeline " + pipeline + " has no windows, and so no view " + book + ".");
        }
        BookViews views = new BookViews(pipeline, diff, new Definitions(transaction).layouts(pipeline));
        List<ResultColumn> columns = views.columns(book);
        Stream<String> keys =
                diff.keys.stream().map(key -> book == Book.BOOKED ? key.name() : diff.nameOf(key.alias()));
        List<ResultColumn> order = Stream.of(Stream.of("_promoted_at"), keys, Stream.of("_change"))
                .flatMap(Function.identity())
                .flatMap(name -> columns.stream().filter(column -> column.name().equals(name)))
                .toList();
        return new Selection(book.toString(), columns, " from " + views.name(book), order);
    }
}
