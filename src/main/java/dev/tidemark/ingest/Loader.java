package dev.tidemark.ingest;

import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.FileSettings;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Words;
import dev.tidemark.ingest.file.FileContent;
import dev.tidemark.ingest.file.Format;
import dev.tidemark.ingest.file.Rows;
import dev.tidemark.ingest.file.TextFile;
import dev.tidemark.model.Load;
import dev.tidemark.store.Database;
import dev.tidemark.store.Maintenance;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.Loads;
import dev.tidemark.store.input.Overlaps;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Appends files to an input: all of them, or nothing. */
public final class Loader {
    private static final String REMEDY = "Mend the file, or load its good rows with --quarantine.";

    private final Database database;
    private final InputStream standardInput;

    public Loader(Database database, InputStream standardInput) {
        this.database = database;
        this.standardInput = standardInput;
    }

    /** Loads files, of which {@code -} is standard input. Each is a load of its own. */
    public List<Loaded> load(String name, List<String> files, LoadOptions options) {
        Input input = database.call(
                transaction -> new Definitions(transaction).current().input(name));
        if (Collections.frequency(files, "-") > 1) {
            throw TidemarkException.input("Standard input can be read only once. Name - once.");
        }
        List<FileContent> contents = new ArrayList<>();
        try {
            files.forEach(file ->
                    contents.add(file.equals("-") ? FileContent.of(file, standardInput) : FileContent.of(file)));
            List<String> hashes = contents.stream().map(FileContent::hash).toList();
            return Maintenance.summarizing(
                    database,
                    Sql.table(input),
                    () -> database.call(transaction -> {
                        Loads loads = new Loads(transaction);
                        loads.lockContents(input, hashes);
                        if (options.replace() != null) {
                            loads.replace(input, options.replace());
                        }
                        return contents.stream()
                                .map(content -> append(transaction, input, content, options, REMEDY))
                                .toList();
                    }));
        } catch (TidemarkException failure) {
            if (failure.kind() != TidemarkException.Kind.INPUT) {
                throw failure;
            }
            throw TidemarkException.input("Nothing was loaded. " + failure.getMessage(), failure);
        } finally {
            contents.forEach(FileContent::close);
        }
    }

    /**
     * Stores one file as a load, in the caller's transaction. {@code remedy} is the advice after a list of bad rows.
     */
    static Loaded append(
            Transaction transaction, Input input, FileContent content, LoadOptions options, String remedy) {
        FileSettings settings = options.settings().or(input.file());
        Format format = Format.of(content, settings);
        if (options.settings().encoding() == null && (format == Format.CSV || format == Format.JSON)) {
            checkEncoding(content, input.file().encoding());
        }
        Supplier<Rows> open = () -> format.open(content, settings, RowParser.headers(input));
        Loads loads = new Loads(transaction);
        try (Rows rows = open.get();
                QuarantineBuffer badRows = new QuarantineBuffer(transaction)) {
            Optional<Long> earlier =
                    options.again() ? Optional.empty() : loads.find(input, content.hash(), rows.sheet());
            if (earlier.isPresent()) {
                return new Loaded(earlier.get(), input.name(), content.name(), 0, 0, /* skipped= */ true, List.of());
            }
            RowParser parser = new RowParser(input, content.name(), settings, rows, open, List.of());
            Copier.BadRows bad = options.quarantine()
                    ? badRows
                    : new BadRowReport(content.name(), row -> content.name() + ":" + row.line(), remedy);
            long count = Copier.copy(transaction, Sql.table(input), input, rows, parser, bad);
            content.requireUnchanged();
            String flags = parser.answers().entrySet().stream()
                    .map(answer -> answer.getKey().flag() + " " + answer.getValue())
                    .collect(joining(" "));
            long id = loads.record(
                    input,
                    new Load.Origin(content.name(), rows.sheet(), Words.of(format), flags, content.hash()),
                    count,
                    badRows.count());
            badRows.store(transaction, id);
            List<String> warnings = new ArrayList<>(rows.warnings());
            warnings.addAll(parser.warnings());
            if (count + badRows.count() == 0) {
                warnings.add(content.name() + " has no rows");
            }
            if (input instanceof Dimension dimension) {
                warnings.addAll(Overlaps.within(transaction, dimension, id));
            }
            return new Loaded(id, input.name(), content.name(), count, badRows.count(), /* skipped= */ false, warnings);
        }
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
