package dev.tidemark.ingest;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.FileSettings;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Words;
import dev.tidemark.ingest.file.FileContent;
import dev.tidemark.ingest.file.Format;
import dev.tidemark.ingest.file.Row;
import dev.tidemark.ingest.file.Rows;
import dev.tidemark.model.Load;
import dev.tidemark.store.Database;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Loads;
import dev.tidemark.store.catalog.Receipts;
import java.nio.charset.Charset;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Stores, quarantines or drops one batch of rows that was sent over HTTP. Each method commits before it returns. */
public final class Appender {
    private static final Pattern PACKED = Pattern.compile("1f8b.*|504b0304|50415231");
    private static final List<String> ROUTED = List.of("the server was overloaded");

    private final Database database;
    private final Input input;
    private final String name;
    private final FileSettings settings;
    private final @Nullable String key;

    /**
     * Prepares for a batch.
     *
     * @param name the batch's name in messages and in the list of loads
     * @param key the idempotency key, if any: a batch that is sent again gets the first outcome, and stores nothing
     */
    public Appender(Database database, Input input, String name, Charset encoding, @Nullable String key) {
        settings = FileSettings.of(encoding, null).or(input.file());
        this.database = database;
        this.input = input;
        this.name = name;
        this.key = key;
    }

    /** Stores the batch as a load. A bad row fails the whole batch, unless {@code quarantine} is set. */
    public Appended store(byte[] body, boolean quarantine) {
        return once(body, (transaction, content) -> {
                    LoadOptions options = new LoadOptions(settings, quarantine, /* again= */ true, null, null);
                    Loaded loaded = new FileLoad(transaction, input, content, options)
                            .store("Mend them, or store the good rows with quarantine=true.");
                    return Optional.of(new Appended(
                            loaded.loadId(),
                            loaded.rows(),
                            loaded.quarantined(),
                            0,
                            0,
                            /* repeated= */ false,
                            loaded.warnings()));
                })
                .orElseThrow();
    }

    /** Puts all the batch's rows in the quarantine without parsing their values. This is used under overload. */
    public Appended route(byte[] body) {
        return once(body, (transaction, content) -> {
                    try (QuarantineBuffer badRows = new QuarantineBuffer(transaction, input)) {
                        Format format = forEachRow(content, row -> badRows.add(row, ROUTED));
                        long id = new Loads(transaction)
                                .record(
                                        input,
                                        new Load.Origin(name, null, Words.of(format), "", content.hash()),
                                        0,
                                        badRows.count());
                        badRows.store(transaction, id);
                        return Optional.of(
                                new Appended(id, 0, 0, badRows.count(), 0, /* repeated= */ false, List.of()));
                    }
                })
                .orElseThrow();
    }

    /** Discards the batch and records its row count. Returns empty instead if {@code allowed} rejects that count. */
    public Optional<Appended> drop(byte[] body, LongPredicate allowed) {
        return once(body, (transaction, content) -> {
            AtomicLong rows = new AtomicLong();
            forEachRow(content, row -> rows.incrementAndGet());
            if (!allowed.test(rows.get())) {
                return Optional.empty();
            }
            new Receipts(transaction, input).countDropped(rows.get());
            return Optional.of(new Appended(null, 0, 0, 0, rows.get(), /* repeated= */ false, List.of()));
        });
    }

    private Format forEachRow(FileContent content, Consumer<Row> visitor) {
        Format format = Format.of(content, settings);
        try (Rows rows = format.open(content, settings, RowParser.headers(input))) {
            for (Row row = rows.next(); row != null; row = rows.next()) {
                visitor.accept(row);
            }
        }
        return format;
    }

    private Optional<Appended> once(byte[] body, BiFunction<Transaction, FileContent, Optional<Appended>> work) {
        // Refuse gzip, xlsx and Parquet, whose compression would get round the limit on a body's size.
        if (PACKED.matcher(HexFormat.of().formatHex(body, 0, Math.min(body.length, 4)))
                .matches()) {
            throw TidemarkException.input("The body is not plain text. Send JSON, JSON Lines or CSV, uncompressed.");
        }
        try (FileContent content = FileContent.of(name, body)) {
            return database.call(transaction -> {
                Receipts receipts = new Receipts(transaction, input);
                Optional<Appended> earlier = Optional.ofNullable(key)
                        .flatMap(receipts::claim)
                        .map(receipt -> repeat(transaction, receipt, content));
                if (earlier.isPresent()) {
                    return earlier;
                }
                Optional<Appended> appended = work.apply(transaction, content);
                if (key != null && appended.isPresent()) {
                    Appended first = appended.get();
                    receipts.keep(
                            key,
                            new Receipts.Receipt(content.hash(), first.loadId(), first.routed() > 0, first.dropped()));
                }
                return appended;
            });
        }
    }

    private static Appended repeat(Transaction transaction, Receipts.Receipt receipt, FileContent content) {
        if (!List.of(content.hash(), Receipts.ERASED).contains(receipt.contentHash())) {
            throw TidemarkException.input("This Idempotency-Key was used for other rows. Give each batch its own.");
        }
        Long loadId = receipt.loadId();
        if (loadId == null) {
            return new Appended(null, 0, 0, 0, receipt.dropped(), /* repeated= */ true, List.of());
        }
        Load load = new Loads(transaction).get(loadId);
        boolean routed = receipt.routed();
        return new Appended(
                load.id(),
                load.rows(),
                routed ? 0 : load.quarantined(),
                routed ? load.quarantined() : 0,
                0,
                /* repeated= */ true,
                List.of());
    }
}
