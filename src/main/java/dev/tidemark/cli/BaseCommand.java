package dev.tidemark.cli;

import static java.util.Objects.requireNonNull;

import dev.tidemark.app.Application;
import dev.tidemark.json.Json;
import dev.tidemark.model.Detail;
import dev.tidemark.model.RowReceiver;
import dev.tidemark.run.Progress;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** What every command has. */
@Command(footerHeading = "%nExample:%n", sortOptions = false, abbreviateSynopsis = true)
abstract class BaseCommand implements Callable<Integer> {
    @CommandLine.Spec
    private CommandLine.Model.@Nullable CommandSpec spec;

    final Main main() {
        return (Main) requireNonNull(spec).root().userObject();
    }

    final PrintWriter out() {
        return main().terminal().out();
    }

    /** Tells the person, not the program that reads the results. */
    final void note(String message) {
        out().flush();
        main().terminal().err().println(message);
    }

    final void warn(String warning) {
        note("warning: " + warning);
    }

    /** For the commands that store text or compute with it. */
    final Application warnedOfEncoding(Application app) {
        app.encodingWarning().ifPresent(this::warn);
        return app;
    }

    final Application open() {
        return main().location().open();
    }

    /** Prints a result: as JSON under {@code --json}, else as lines. */
    final void print(Supplier<Object> json, Supplier<List<String>> lines) {
        if (main().json()) {
            out().println(Json.text(json.get()));
        } else {
            lines.get().forEach(out()::println);
        }
    }

    /** Listings are brief for people, and full for programs. */
    final Detail detail() {
        return main().json() ? Detail.FULL : Detail.BRIEF;
    }

    final RowReceiver printer(RowFormat usual) {
        return (main().json() ? RowFormat.JSON : usual).printer(out());
    }

    final Progress progress() {
        return main().terminal().interactive() ? new ProgressLine() : Progress.SILENT;
    }
}
