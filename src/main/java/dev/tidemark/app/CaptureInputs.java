package dev.tidemark.app;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Input;
import dev.tidemark.ingest.capture.Captured;
import dev.tidemark.ingest.capture.Capturer;
import dev.tidemark.plan.Definition;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Brings in what is new in the tables and queries that inputs capture. */
public final class CaptureInputs {
    private final Application app;

    public CaptureInputs(Application app) {
        this.app = app;
    }

    /** Captures the named inputs, or all that declare {@code capture}. One that fails does not stop the others. */
    public List<Captured> capture(List<String> names, Capturer.Mode mode, Consumer<TidemarkException> failures) {
        app.finishErasure();
        Definition definition = app.definition();
        List<Input> inputs = names.isEmpty()
                ? Capturer.captured(definition)
                : names.stream().distinct().map(definition::input).toList();
        if (inputs.isEmpty()) {
            throw TidemarkException.input("No stream or dimension declares 'capture'. Add it to one, or start from"
                    + " 'tidemark init --table NAME'.");
        }
        Capturer capturer = new Capturer(app.database, app.environment);
        List<Captured> captured = new ArrayList<>();
        for (Input input : inputs) {
            try {
                captured.add(capturer.capture(input, mode));
            } catch (TidemarkException failure) {
                failures.accept(failure);
            }
        }
        return captured;
    }
}
