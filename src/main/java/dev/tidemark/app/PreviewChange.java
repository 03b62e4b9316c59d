package dev.tidemark.app;

import dev.tidemark.audit.Diff;
import dev.tidemark.plan.Definition;
import dev.tidemark.rehearsal.Preview;
import dev.tidemark.rehearsal.Previewer;
import dev.tidemark.run.Progress;
import dev.tidemark.run.RunResources;
import dev.tidemark.store.Database;
import dev.tidemark.store.expression.ExpressionCompiler;
import dev.tidemark.store.rehearsal.Throwaway;
import dev.tidemark.store.schema.Applier;
import dev.tidemark.yaml.DefinitionReader;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Says what applying a definition and running it would change. It writes nothing to the database. */
public final class PreviewChange {
    private final Application app;
    private final RunResources resources;
    private final Progress progress;

    public PreviewChange(Application app, RunResources resources, Progress progress) {
        this.app = app;
        this.resources = resources;
        this.progress = progress;
    }

    /** With {@code changesProject}, a definition is not refused for being of another project than the database. */
    public Preview preview(Path file, Diff.Request request, boolean changesProject) {
        Definition definition = DefinitionReader.read(file, new ExpressionCompiler(() -> app.database))
                .definition();
        if (!changesProject) {
            app.findDefinition().ifPresent(applied -> applied.requireSameProject(definition));
        }
        try (Database copy = Throwaway.open()) {
            Previewer previewer = new Previewer(copy, definition, resources, progress);
            Applier.Applied applied = previewer.prepare(
                    app.database, changesProject ? Applier.OtherProject.ADOPT : Applier.OtherProject.REFUSE);
            List<String> warnings = Stream.concat(
                            ApplyDefinition.warningsOf(copy, definition, applied).stream(),
                            previewer.warnings().stream())
                    .toList();
            return new Preview(applied.changes(), warnings, previewer.replay(request), previewer.leftOut());
        }
    }
}
