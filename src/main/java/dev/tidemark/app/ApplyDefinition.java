package dev.tidemark.app;

import dev.tidemark.plan.Definition;
import dev.tidemark.store.Database;
import dev.tidemark.store.expression.ExpressionCompiler;
import dev.tidemark.store.schema.Applier;
import dev.tidemark.yaml.DefinitionReader;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Checks a definition and stores it, with the tables and views that it needs. Each method returns a line for each change. */
public final class ApplyDefinition {
    private final Supplier<Application> app;
    private final Consumer<String> warnings;
    private final Applier.OtherProject otherProject;

    /** The database is asked for only when it is needed, so that a definition that is plainly wrong creates none. */
    public ApplyDefinition(Supplier<Application> app, Consumer<String> warnings) {
        this(app, warnings, /* changesProject= */ false);
    }

    /** With {@code changesProject}, a definition is not refused for being of another project than the database. */
    public ApplyDefinition(Supplier<Application> app, Consumer<String> warnings, boolean changesProject) {
        this.app = app;
        this.warnings = warnings;
        otherProject = changesProject ? Applier.OtherProject.ADOPT : Applier.OtherProject.REFUSE;
    }

    public List<String> apply(Path file) {
        return apply(DefinitionReader.read(file, compiler()).definition());
    }

    /** Takes the YAML itself, and the name under which its problems are reported. */
    public List<String> apply(String name, String yaml) {
        return apply(DefinitionReader.read(name, yaml, compiler()));
    }

    private List<String> apply(Definition definition) {
        app.get().finishErasure();
        return warned(definition, Applier.apply(app.get().database, definition, otherProject));
    }

    /** Says what {@link #apply} would change, and changes nothing. */
    public List<String> dryRun(Path file) {
        Definition definition = DefinitionReader.read(file, compiler()).definition();
        return warned(definition, Applier.dryRun(app.get().database, definition, otherProject));
    }

    private List<String> warned(Definition definition, Applier.Applied applied) {
        warningsOf(app.get().database, definition, applied).forEach(warnings);
        return applied.changes();
    }

    static List<String> warningsOf(Database database, Definition definition, Applier.Applied applied) {
        return Stream.of(
                        applied.retirements(),
                        DefinitionWarnings.of(definition),
                        PersonalWarnings.of(definition),
                        database.call(transaction -> CloseWarnings.ofNewWindows(transaction, definition)))
                .flatMap(List::stream)
                .toList();
    }

    private ExpressionCompiler compiler() {
        return new ExpressionCompiler(() -> app.get().database);
    }
}
