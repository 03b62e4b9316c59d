package dev.tidemark.ingest;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.Input;
import dev.tidemark.row.Sha256;
import dev.tidemark.store.Database;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.Upkeep;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.Loads;
import dev.tidemark.store.input.Overlaps;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.GZIPInputStream;

/** Appends files to an input: all of them, or nothing. */
public final class Loader {
    private final Database database;
    private final InputStream standardInput;

    public Loader(Database database, InputStream standardInput) {
        this.database = database;
        this.standardInput = standardInput;
    }

    /** Loads files, of which {@code -} is standard input. Each is a load of its own. */
    public List<Loaded> load(String name, List<String> files) {
        Input input = database.call(
                transaction -> new Definitions(transaction).current().input(name));
        List<Loaded> loaded = database.call(transaction ->
                files.stream().map(file -> load(transaction, input, file)).toList());
        Upkeep.summarize(database, Sql.table(input));
        return loaded;
    }

    private Loaded load(Transaction transaction, Input input, String file) {
        MessageDigest content = Sha256.create();
        try (InputStream bytes = new DigestInputStream(
                file.equals("-") ? standardInput : Files.newInputStream(Path.of(file)), content)) {
            InputStream plain = file.endsWith(".gz") ? new GZIPInputStream(bytes) : bytes;
            long rows = transaction.copyIn(
                    Sql.table(input) + " (" + Sql.names(input.columns()) + ")",
                    chunks -> new CsvRows(input, file).read(plain, chunks));
            long id = new Loads(transaction).record(input, file, HexFormat.of().formatHex(content.digest()), rows);
            List<String> warnings =
                    input instanceof Dimension dimension ? Overlaps.within(transaction, dimension, id) : List.of();
            return new Loaded(id, input.name(), file, rows, warnings);
        } catch (NoSuchFileException missing) {
            throw TidemarkException.input("There is no file " + file + ". Nothing was loaded.", missing);
        } catch (IOException unreadable) {
            throw TidemarkException.input(
                    "Cannot read " + file + " (" + unreadable + "). Nothing was loaded.", unreadable);
        }
    }
}
