package dev.tidemark.ingest;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Input;
import dev.tidemark.ingest.file.FileContent;
import dev.tidemark.store.Database;
import dev.tidemark.store.Maintenance;
import dev.tidemark.store.Sql;
import dev.tidemark.store.capture.Snapshots;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.Loads;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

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
                            Snapshots.afterVoid(transaction, input, options.replace());
                        }
                        return refuseParts(contents.stream()
                                .map(content -> new FileLoad(transaction, input, content, options).store(REMEDY))
                                .toList());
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

    /** Refuses files that are the parts of one snapshot, because each would end the keys of the others. */
    private static List<Loaded> refuseParts(List<Loaded> loads) {
        Map<Long, String> files = new HashMap<>();
        for (Loaded load : loads) {
            String other =
                    load.snapshots() == null ? null : files.get(load.snapshots().restated());
            if (other != null) {
                throw TidemarkException.input(other + " and " + load.file() + " are different snapshots of one time."
                        + " If they are parts of one, join them into one file first.");
            }
            files.put(load.loadId(), load.file());
        }
        return loads;
    }
}
