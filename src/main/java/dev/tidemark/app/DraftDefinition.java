package dev.tidemark.app;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Capture;
import dev.tidemark.definition.Micros;
import dev.tidemark.ingest.draft.Draft;
import dev.tidemark.ingest.file.FileContent;
import dev.tidemark.store.capture.CaptureSource;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Drafts a definition from samples of files and tables. It stores nothing. */
public final class DraftDefinition {
    private final Location location;

    public DraftDefinition(Location location) {
        this.location = location;
    }

    /** Adds files to a draft. A file named {@code -} is standard input. */
    public void addFiles(Draft draft, List<String> files, InputStream standardInput) {
        List<FileContent> contents = new ArrayList<>();
        try {
            files.forEach(name ->
                    contents.add(name.equals("-") ? FileContent.of(name, standardInput) : FileContent.of(name)));
            draft.addFiles(contents);
        } finally {
            contents.forEach(FileContent::close);
        }
    }

    /** Adds tables of the database whose URL is in a variable of the environment, or else of Tidemark's own. */
    public void addTables(Draft draft, List<String> tables, @Nullable String variable) {
        try (Application own = tables.isEmpty() || variable != null ? null : location.openOrCreate()) {
            for (String name : tables) {
                Capture table =
                        new Capture(name, /* isQuery= */ false, variable, null, 0, Micros.FOREVER, /* mirror= */ false);
                try (CaptureSource source =
                        CaptureSource.open(table, () -> requireNonNull(own).database, location.environment())) {
                    draft.addTable(table, source);
                }
            }
        }
    }
}
