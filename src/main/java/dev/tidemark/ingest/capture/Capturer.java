package dev.tidemark.ingest.capture;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Capture;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Words;
import dev.tidemark.plan.Definition;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.store.Database;
import dev.tidemark.store.Maintenance;
import dev.tidemark.store.Sql;
import dev.tidemark.store.capture.CaptureFailures;
import dev.tidemark.store.capture.CaptureSource;
import dev.tidemark.store.capture.RowSecurity;
import dev.tidemark.store.capture.Staging;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.erasure.Subjects;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/** Captures inputs. Each capture is one transaction, and one load if it finds anything. */
public final class Capturer {

    /**
     * What the user asks of a capture.
     *
     * @param full whether to compare the whole source, even if {@code full_every} does not call for it
     * @param confirmsRowSecurity whether row security is meant to have started or stopped applying to the source
     * @param confirmsDeletions whether the source is meant to have lost most of its rows
     */
    public record Mode(boolean full, boolean confirmsRowSecurity, boolean confirmsDeletions) {
        public static final Mode NEW =
                new Mode(/* full= */ false, /* confirmsRowSecurity= */ false, /* confirmsDeletions= */ false);
    }

    private final Database database;
    private final Map<String, String> environment;

    public Capturer(Database database, Map<String, String> environment) {
        this.database = database;
        this.environment = environment;
    }

    /**
     * Captures the inputs of the named pipelines and their upstreams, or of all pipelines if none is named. Returns, by
     * pipeline name, the failure for each pipeline with an input that could not be captured.
     *
     * @param attempts runs the capture that it is given, and may retry it
     */
    public Map<String, TidemarkException> beforeRun(List<String> names, Consumer<Supplier<Captured>> attempts) {
        Definition definition = database.call(transaction -> new Definitions(transaction).current());
        List<Pipeline> pipelines = definition.withUpstreams(names).stream()
                .map(definition::pipeline)
                .toList();
        Map<String, TidemarkException> failures = new HashMap<>();
        for (Input input : captured(definition)) {
            List<Pipeline> readers = pipelines.stream()
                    .filter(pipeline -> pipeline.inputs().contains(input))
                    .toList();
            try {
                if (!readers.isEmpty()) {
                    attempts.accept(() -> capture(input, Mode.NEW));
                }
            } catch (TidemarkException failure) {
                readers.forEach(pipeline -> failures.putIfAbsent(pipeline.name(), failure));
            }
        }
        return failures;
    }

    /** The inputs that declare a capture. Streams come first, so that the dimensions are no older than their events. */
    public static List<Input> captured(Definition definition) {
        return definition.inputs().values().stream()
                .filter(input -> input.capture() != null)
                .sorted(Comparator.comparing(input -> input instanceof Dimension))
                .toList();
    }

    private void recordFailure(Input input) {
        try {
            database.run(transaction -> CaptureFailures.record(transaction, input));
        } catch (TidemarkException unreachable) {
            LoggerFactory.getLogger(Capturer.class).debug("The failed capture could not be recorded", unreachable);
        }
    }

    /** Copies the source's new rows into the input. */
    public Captured capture(Input input, Mode mode) {
        Capture capture = input.capture();
        if (capture == null) {
            throw TidemarkException.input(input.name() + " declares no 'capture'. Add one, or use 'tidemark load'.");
        }
        try {
            Captured captured = fetch(input, capture, mode);
            if (captured.rows() > 0) {
                Maintenance.summarize(database, List.of(Sql.table(input)));
            }
            return captured;
        } catch (TidemarkException failure) {
            recordFailure(input);
            String message = "Nothing was captured into " + input.name() + ". " + failure.getMessage();
            throw failure.kind() == TidemarkException.Kind.INPUT
                    ? TidemarkException.input(message, failure)
                    : TidemarkException.system(message, failure);
        }
    }

    /**
     * Reads an input's source, and stores nothing. Returns those of some subjects that it has, or fails if it cannot
     * tell.
     */
    public Set<String> findSubjects(Input input, Column subject, Set<String> values) {
        Capture capture = requireNonNull(input.capture());
        return database.call(transaction -> {
            Staging.begin(transaction, input);
            try (CaptureSource source = CaptureSource.open(capture, () -> database, environment)) {
                source.sample(List.of(), 1);
                if (source.next() == null) {
                    throw TidemarkException.input("It is empty, as it would be while it is reloaded.");
                }
                new CaptureAttempt(transaction, input, capture, source, /* isSecured= */ false, Mode.NEW)
                        .readSubjects(subject, values);
            }
            return new Subjects(transaction, Map.of(subject.name(), values)).staged(subject);
        });
    }

    /**
     * Tries first with {@code row_security} off, which fails if a policy applies, and then tries again with it on. That
     * failure is how a capture learns that it sees only some of the rows.
     */
    private Captured fetch(Input input, Capture capture, Mode mode) {
        try {
            return fetch(input, capture, mode, /* isSecured= */ false);
        } catch (TidemarkException failure) {
            if (!RowSecurity.caused(failure)) {
                throw failure;
            }
            return fetch(input, capture, mode, /* isSecured= */ true);
        }
    }

    private Captured fetch(Input input, Capture capture, Mode mode, boolean isSecured) {
        return database.call(transaction -> {
            Staging.begin(transaction, input);
            try (CaptureSource source = isSecured
                    ? CaptureSource.open(capture, () -> database, environment)
                    : CaptureSource.openWhole(capture, () -> database, environment)) {
                CaptureAttempt attempt = new CaptureAttempt(transaction, input, capture, source, isSecured, mode);
                attempt.read();
                RowSecurity.record(
                        transaction, input, Words.printable(capture.label()), isSecured, mode.confirmsRowSecurity());
                CaptureFailures.clear(transaction, input);
                return attempt.store();
            }
        });
    }
}
