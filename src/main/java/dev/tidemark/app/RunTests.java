package dev.tidemark.app;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.PipelineTest;
import dev.tidemark.definition.Words;
import dev.tidemark.rehearsal.TestResult;
import dev.tidemark.rehearsal.TestRunner;
import dev.tidemark.run.RunResources;
import dev.tidemark.store.Database;
import dev.tidemark.store.Failures;
import dev.tidemark.store.expression.ExpressionCompiler;
import dev.tidemark.store.rehearsal.Throwaway;
import dev.tidemark.yaml.DefinitionReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs a definition's tests in a database of their own, which is deleted afterwards. It touches no other. */
public final class RunTests implements AutoCloseable {
    private final @Nullable Path setup;
    private @Nullable Database database;

    /** The file {@code setup} has SQL that makes the functions and tables which the definition uses. */
    public RunTests(@Nullable Path setup) {
        this.setup = setup;
    }

    /** Runs the named tests, or all, and tells the listener of each as it ends. */
    public List<TestResult> run(Path file, List<String> names, Consumer<TestResult> listener) {
        if (setup != null) {
            prepare(setup);
        }
        DefinitionReader.WithTests read = read(file);
        List<String> known = read.tests().stream().map(PipelineTest::name).toList();
        if (known.isEmpty()) {
            throw TidemarkException.input(file + " has no tests. Add some under 'tests'.");
        }
        for (String name : names) {
            if (!known.contains(name)) {
                throw TidemarkException.input(
                        "There is no test " + Words.quote(name) + ". " + Words.suggest(name, known));
            }
        }
        TestRunner runner = new TestRunner(database(), read.definition(), RunResources.standard());
        List<TestResult> results = new ArrayList<>();
        for (PipelineTest test : read.tests()) {
            if (names.isEmpty() || names.contains(test.name())) {
                TestResult result = runner.run(test);
                listener.accept(result);
                results.add(result);
            }
        }
        return results;
    }

    private DefinitionReader.WithTests read(Path file) {
        try {
            return DefinitionReader.read(file, new ExpressionCompiler(this::database));
        } catch (TidemarkException refusal) {
            String message = String.valueOf(refusal.getMessage());
            throw setup == null && message.contains(" does not exist")
                    ? TidemarkException.input(
                            message
                                    + "\nTests run in an empty database. To create your own functions there, give their SQL with --setup.",
                            refusal)
                    : refusal;
        }
    }

    /** It is started only when it is needed, so that a definition that is plainly wrong is refused at once. */
    private Database database() {
        if (database == null) {
            database = Throwaway.open();
        }
        return database;
    }

    private void prepare(Path file) {
        try {
            String statements = Files.readString(file);
            database().run(transaction -> transaction.execute(statements));
        } catch (IOException failure) {
            throw TidemarkException.input(
                    "Cannot read " + file + ". Check that it exists, and is text in UTF-8.", failure);
        } catch (TidemarkException failure) {
            throw Failures.isStatementsFault(failure)
                    ? TidemarkException.input(file + " failed: " + Failures.message(failure), failure)
                    : failure;
        }
    }

    @Override
    public void close() {
        if (database != null) {
            database.close();
        }
    }
}
