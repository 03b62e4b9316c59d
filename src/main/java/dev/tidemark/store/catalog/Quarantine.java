package dev.tidemark.store.catalog;

import static dev.tidemark.store.generated.Tables.QUARANTINE;

import dev.tidemark.definition.Type;
import dev.tidemark.row.RowWriter;
import dev.tidemark.store.Transaction;
import java.util.List;
import java.util.function.Consumer;
import org.jooq.Field;

/** The rows that loads set aside. */
public final class Quarantine {
    /** One row: where it was, what is wrong with it, and its cells as JSON. */
    public record Entry(long line, List<String> reasons, String content) {}

    private final Transaction transaction;

    public Quarantine(Transaction transaction) {
        this.transaction = transaction;
    }

    /** Encodes one row in the binary COPY format that {@link #store} expects. */
    public static void encode(RowWriter out, long position, long line, List<String> reasons, String content) {
        out.putShort(4);
        out.writeLong(position);
        out.writeLong(line);
        out.write(Type.TEXT, reasons.toArray());
        out.writeText(content);
    }

    /**
     * Stores encoded rows under a load. They were encoded before the load had an id, so the column's default reads the
     * id from a transaction-local setting.
     */
    public void store(long loadId, Consumer<Consumer<RowWriter>> rows) {
        transaction.execute("set local tidemark.load_id = " + loadId);
        transaction.copyIn("tidemark_store.quarantine (position, line, reasons, content)", rows);
    }

    /** A load's rows, in the order of its file, without those that an erasure has emptied. */
    public void forEach(long loadId, Consumer<Entry> visitor) {
        Field<String> content = QUARANTINE.CONTENT.cast(String.class);
        try (var rows = transaction
                .sql()
                .select(QUARANTINE.LINE, QUARANTINE.REASONS, content)
                .from(QUARANTINE)
                .where(QUARANTINE.LOAD_ID.eq(loadId), QUARANTINE.ERASURE_ID.isNull())
                .orderBy(QUARANTINE.POSITION)
                .fetchSize(100)
                .fetchLazy()) {
            rows.forEach(row -> visitor.accept(new Entry(row.value1(), List.of(row.value2()), row.value3())));
        }
    }
}
