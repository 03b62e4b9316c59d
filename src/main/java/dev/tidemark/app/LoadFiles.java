package dev.tidemark.app;

import dev.tidemark.ingest.LoadOptions;
import dev.tidemark.ingest.Loaded;
import dev.tidemark.ingest.Loader;
import java.io.InputStream;
import java.util.List;

/** Appends files to a stream or dimension: all their rows, or none. */
public final class LoadFiles {
    private final Application app;

    public LoadFiles(Application app) {
        this.app = app;
    }

    /** A file named {@code -} is read from {@code standardInput}. */
    public List<Loaded> load(String input, List<String> files, LoadOptions options, InputStream standardInput) {
        app.finishErasure();
        return new Loader(app.database, standardInput).load(input, files, options);
    }

    public Loaded load(String input, InputStream rows) {
        return load(input, List.of("-"), LoadOptions.STANDARD, rows).get(0);
    }
}
