package dev.tidemark.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.FileColumn;
import dev.tidemark.definition.FileSettings;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import dev.tidemark.ingest.file.FileContent;
import dev.tidemark.ingest.file.Format;
import dev.tidemark.ingest.file.Rows;
import dev.tidemark.ingest.file.TextFile;
import dev.tidemark.ingest.value.Ambiguity;
import dev.tidemark.ingest.value.BadCell;
import dev.tidemark.ingest.value.CellParser;
import dev.tidemark.ingest.value.Convention;
import dev.tidemark.ingest.value.Dialect;
import dev.tidemark.model.Load;
import dev.tidemark.model.SnapshotReport;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.capture.Snapshots;
import dev.tidemark.store.capture.Staging;
import dev.tidemark.store.catalog.Loads;
import dev.tidemark.store.erasure.ErasedLoads;
import dev.tidemark.store.input.VersionWarnings;
import java.nio.charset.Charset;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stores one file as a load, in the caller's transaction. */
final class FileLoad {
    private static final String WHOLE_SNAPSHOT =
            "Mend the file. A snapshot cannot set rows aside, because their keys would end.";

    private final Transaction transaction;
    private final Input input;
    private final FileContent content;
    private final LoadOptions options;
    private final FileSettings settings;
    private final Format format;

    /** The dimension, if the file is made of full snapshots. */
    private final @Nullable Dimension snapshotted;

    /** The time of that snapshot as a value of {@code valid_from}, if the options give it. */
    private final @Nullable Long snapshotTime;

    FileLoad(Transaction transaction, Input input, FileContent content, LoadOptions options) {
        this.transaction = transaction;
        this.input = input;
        this.content = content;
        this.options = options;
        settings = options.settings().or(input.file());
        format = Format.of(content, settings);
        if (options.settings().encoding() == null && (format == Format.CSV || format == Format.JSON)) {
            checkEncoding(content, input.file().encoding());
        }
        if (options.snapshot() != null) {
            input.obstacleToSnapshots().ifPresent(reason -> {
                throw TidemarkException.input(input.name() + " cannot take --snapshot: " + reason + ".");
            });
        }
        snapshotted = settings.snapshot() || options.snapshot() != null ? (Dimension) input : null;
        snapshotTime =
                snapshotted == null || options.snapshot() == null ? null : parseTime(snapshotted, options.snapshot());
    }

    private static long parseTime(Dimension dimension, String text) {
        FileColumn start = dimension
                .fileColumns()
                .get(requireNonNull(dimension.validFrom()).position());
        if (start.compute() != null) {
            throw TidemarkException.input(
                    "--snapshot cannot set " + start.column().name() + ", because that column is computed.");
        }
        Convention order = new Convention(Ambiguity.DATE_ORDER, dimension.file(), Optional::empty);
        try {
            if (new CellParser(dimension, FileColumn.plain(start.column()), Dialect.COMMAS, List.of(), order)
                            .parse(text, null)
                    instanceof Long time) {
                return time;
            }
            throw new BadCell("is no time");
        } catch (BadCell | Convention.Unsettled wrong) {
            throw TidemarkException.input(
                    "--snapshot takes a " + start.column().type() + " such as 2026-01-31"
                            + (start.column().type() == Type.DATE ? "" : "T09:30:00Z") + ", not " + Words.quote(text)
                            + ".",
                    wrong);
        }
    }

    /** The columns that a snapshot need not have. */
    private List<Column> filled() {
        if (snapshotted == null) {
            return List.of();
        }
        return Stream.of(snapshotted.deleted(), snapshotted.arrival(), snapshotted.validFrom())
                .flatMap(Stream::ofNullable)
                .filter(column -> snapshotTime != null || !column.equals(snapshotted.validFrom()))
                .toList();
    }

    private Rows open() {
        return format.open(content, settings, Binding.headers(input, filled()));
    }

    /** Takes the advice that follows a list of bad rows. */
    Loaded store(String remedy) {
        try (Rows rows = open()) {
            Optional<Long> earlier = options.again()
                    ? Optional.empty()
                    : new Loads(transaction).find(input, content.hash(), rows.sheet(), takenAt());
            if (earlier.isPresent()) {
                return new Loaded(
                        earlier.get(), input.name(), content.name(), 0, 0, /* skipped= */ true, List.of(), null);
            }
            RowParser parser = new RowParser(input, content.name(), settings, rows, this::open, filled());
            Supplier<Loaded> storing =
                    () -> snapshotted == null ? append(rows, parser, remedy) : compare(snapshotted, rows, parser);
            return options.again() ? storing.get() : unlessErased(storing);
        }
    }

    /** A file that an erasure has touched would bring the values back, and its rows would count twice. */
    private Loaded unlessErased(Supplier<Loaded> storing) {
        ErasedLoads erased = new ErasedLoads(transaction, input);
        if (!erased.hasAny()) {
            return storing.get();
        }
        Long replaced = options.replace();
        if (replaced != null) {
            erased.erasureOf(replaced).ifPresent(by -> {
                throw TidemarkException.input("Erasure " + by + " removed values from load " + replaced + ", which "
                        + content.name() + " may bring back. If it does not have them, load it with --again too.");
            });
        }
        erased.mark();
        Loaded loaded = storing.get();
        SnapshotReport snapshots = loaded.snapshots();
        Optional<ErasedLoads.Match> repeated = snapshots == null
                ? erased.repeatedBy(loaded.loadId())
                : Optional.ofNullable(snapshots.restated())
                        .flatMap(id ->
                                erased.erasureOf(id).map(by -> new ErasedLoads.Match(id, by, /* isCertain= */ false)));
        if (repeated.isEmpty()) {
            return loaded;
        }
        ErasedLoads.Match match = repeated.get();
        if (!match.isCertain()) {
            throw TidemarkException.input(
                    content.name() + " seems to repeat load " + match.loadId() + ", and would bring back what erasure "
                            + match.erasureId() + " removed. If it has other rows, load it with --again.");
        }
        erased.undo();
        return new Loaded(
                match.loadId(),
                input.name(),
                content.name(),
                0,
                0,
                /* skipped= */ true,
                List.of(content.name() + " may still have values that erasure " + match.erasureId() + " removed"),
                null);
    }

    private @Nullable Instant takenAt() {
        return snapshotTime == null || snapshotted == null
                ? null
                : Micros.toInstant(
                        requireNonNull(snapshotted.validFrom()).type() == Type.DATE
                                ? Micros.midnight(snapshotTime, ZoneOffset.UTC)
                                : snapshotTime);
    }

    private Loaded append(Rows rows, RowParser parser, String remedy) {
        try (QuarantineBuffer badRows = new QuarantineBuffer(transaction, input)) {
            Copier copier = new Copier(transaction, input, parser, options.quarantine() ? badRows : refusal(remedy));
            long count = copier.copy(rows, Sql.table(input));
            content.requireUnchanged();
            long id = new Loads(transaction).record(input, origin(rows, parser), count, badRows.count());
            badRows.store(transaction, id);
            List<String> warnings = warnings(rows, copier, count + badRows.count());
            if (input instanceof Dimension dimension) {
                warnings.addAll(VersionWarnings.of(transaction, dimension, id));
            }
            return new Loaded(
                    id, input.name(), content.name(), count, badRows.count(), /* skipped= */ false, warnings, null);
        }
    }

    private Loaded compare(Dimension dimension, Rows rows, RowParser parser) {
        if (snapshotTime != null) {
            parser.fix(requireNonNull(dimension.validFrom()), snapshotTime);
        }
        Snapshots snapshots = new Snapshots(transaction, dimension);
        Copier copier = new Copier(transaction, input, parser, refusal(WHOLE_SNAPSHOT));
        List<String> warnings = warnings(rows, copier, copier.copy(rows, Staging.TABLE));
        content.requireUnchanged();
        SnapshotReport report = snapshots.store(origin(rows, parser), snapshotTime);
        if (report.restated() != null) {
            warnings.add(content.name() + " replaces a snapshot of the same time in load " + report.restated()
                    + ", and differs from it");
        }
        if (report.emptied() != null) {
            warnings.add(content.name() + " ends most keys of " + input.name() + " at " + report.emptied()
                    + ". If it is not a full list, undo it with 'tidemark void " + report.loadId() + "'");
        }
        return new Loaded(
                report.loadId(),
                input.name(),
                content.name(),
                report.rows(),
                0,
                /* skipped= */ false,
                warnings,
                report);
    }

    private BadRowReport refusal(String remedy) {
        return new BadRowReport(content.name(), row -> content.name() + ":" + row.line(), remedy);
    }

    private Load.Origin origin(Rows rows, RowParser parser) {
        // The quarantine's rows are exported under a header, even if their file had none.
        String flags = Stream.concat(
                        parser.answers().entrySet().stream()
                                .map(answer -> answer.getKey().flag() + " " + answer.getValue()),
                        Stream.of("--header").filter(flag -> !input.file().hasHeader()))
                .collect(joining(" "));
        return new Load.Origin(content.name(), rows.sheet(), Words.of(format), flags, content.hash());
    }

    private List<String> warnings(Rows rows, Copier copier, long read) {
        List<String> warnings = new ArrayList<>(rows.warnings());
        warnings.addAll(copier.warnings());
        if (read == 0) {
            warnings.add(content.name() + " has no rows");
        }
        return warnings;
    }

    /**
     * Refuses a file that looks like UTF-8 when the definition declares a legacy encoding. Such an encoding accepts
     * nearly any bytes, so the text would be garbled without an error.
     */
    private static void checkEncoding(FileContent content, @Nullable Charset declared) {
        if (declared != null && TextFile.looksLikeUtf8(content, declared)) {
            throw TidemarkException.input(content.name() + " looks like UTF-8, but the definition says " + declared
                    + ". Say which with --encoding utf-8 or --encoding " + declared + ".");
        }
    }
}
