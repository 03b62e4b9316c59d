package dev.tidemark.app;

import dev.tidemark.plan.Definition;
import dev.tidemark.store.expression.ExpressionCompiler;
import dev.tidemark.store.schema.Applier;
import dev.tidemark.yaml.DefinitionReader;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Checks a definition and stores it, with the tables and views that it needs. Each method returns a line for each change. */
public final class ApplyDefinition {
    private final Supplier<Application> app;
    private final Consumer<String> warnings;

    /** The database is asked for only when it is needed, so that a definition that is plainly wrong creates none. */
    public ApplyDefinition(Supplier<Application> app, Consumer<String> warnings) {
        this.app = app;
        this.warnings = warnings;
    }

    public List<String> apply(Path file) {
        return apply(file.toString(), DefinitionReader.source(file));
    }

    /** Takes the YAML itself, and the name under which its problems are reported. */
    public List<String> apply(String name, String yaml) {
        Definition definition = read(name, yaml);
        app.get().finishErasure();
        return warned(definition, Applier.apply(app.get().database, definition));
    }

    /** Says what {@link #apply} would change, and changes nothing. */
    public List<String> dryRun(Path file) {
        Definition definition = read(file.toString(), DefinitionReader.source(file));
        return warned(definition, Applier.dryRun(app.get().database, definition));
    }

    private List<String> warned(Definition definition, List<String> changes) {
        DefinitionWarnings.of(definition).forEach(warnings);
        PersonalWarnings.of(definition).forEach(warnings);
        app.get()
                .database
                .call(transaction -> CloseWarnings.ofNewWindows(transaction, definition))
                .forEach(warnings);
        return changes;
    }

    private Definition read(String name, String yaml) {
        return DefinitionReader.read(name, yaml, new ExpressionCompiler(() -> app.get().database));
    }
}
