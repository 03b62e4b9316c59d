package dev.tidemark.cli;

import dev.tidemark.TidemarkException;
import dev.tidemark.app.Location;
import dev.tidemark.system.Build;
import dev.tidemark.system.Errors;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The program: the options that all commands share, and what becomes of their errors. */
@Command(
        name = "tidemark",
        description = "Replays stored events through event-time windows, exactly and repeatably, on PostgreSQL.",
        synopsisSubcommandLabel = "COMMAND",
        footerHeading = "%nExample:%n",
        footer = {
            "  tidemark demo",
            "  tidemark apply && tidemark load signups signups.csv && tidemark run",
            "",
            "Exit status: 0 success; 1 a difference, a mismatch or a blocking check;",
            "2 bad usage, definition or input; 3 the database or the system failed."
        })
public final class Main {
    /** Each command by its name. Only the one that is asked for is loaded, which keeps start-up short. */
    private static final List<Map.Entry<String, Supplier<Object>>> COMMANDS = List.of(
            Map.entry("demo", () -> new DemoCommand()),
            Map.entry("init", () -> new InitCommand()),
            Map.entry("test", () -> new TestCommand()),
            Map.entry("plan", () -> new PlanCommand()),
            Map.entry("apply", () -> new ApplyCommand()),
            Map.entry("load", () -> new LoadCommand()),
            Map.entry("capture", () -> new CaptureCommand()),
            Map.entry("loads", () -> new LoadsCommand()),
            Map.entry("quarantine", () -> new QuarantineCommand()),
            Map.entry("void", () -> new VoidCommand()),
            Map.entry("run", () -> new RunCommand()),
            Map.entry("rerun", () -> new RerunCommand()),
            Map.entry("status", () -> new StatusCommand()),
            Map.entry("diff", () -> new DiffCommand()),
            Map.entry("explain", () -> new ExplainCommand()),
            Map.entry("verify", () -> new VerifyCommand()),
            Map.entry("tune", () -> new TuneCommand()),
            Map.entry("export", () -> new ExportCommand()),
            Map.entry("close", () -> new CloseCommand()),
            Map.entry("reopen", () -> new ReopenCommand()),
            Map.entry("evidence", () -> new EvidenceCommand()),
            Map.entry("runs", () -> new RunsCommand()),
            Map.entry("manifest", () -> new ManifestCommand()),
            Map.entry("promote", () -> new PromoteCommand()),
            Map.entry("label", () -> new LabelCommand()),
            Map.entry("prune", () -> new PruneCommand()),
            Map.entry("erase", () -> new EraseCommand()),
            Map.entry("grant", () -> new GrantCommand()),
            Map.entry("revoke", () -> new RevokeCommand()),
            Map.entry("serve", () -> new ServeCommand()),
            Map.entry("sql", () -> new SqlCommand()),
            Map.entry("db", () -> new DbCommand()),
            Map.entry("schema", () -> new SchemaCommand()),
            Map.entry("completion", () -> new CompletionCommand()));

    @Option(
            names = "--db",
            paramLabel = "URL",
            scope = CommandLine.ScopeType.INHERIT,
            description = "The database (default: TIDEMARK_DB, else the embedded one).")
    private @Nullable String url;

    @Option(
            names = "--home",
            paramLabel = "FOLDER",
            scope = CommandLine.ScopeType.INHERIT,
            description = "Use the embedded database in this folder (default: TIDEMARK_HOME, else ./.tidemark).")
    private @Nullable Path home;

    @Option(names = "--json", scope = CommandLine.ScopeType.INHERIT, description = "Print results as JSON.")
    private boolean json;

    @Option(
            names = "--verbose",
            scope = CommandLine.ScopeType.INHERIT,
            description = "Log steps, and show stack traces.")
    private boolean verbose;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Show this help.")
    @SuppressWarnings("UnusedVariable")
    private boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    @SuppressWarnings("UnusedVariable")
    private boolean version;

    private final Terminal terminal;

    private Main(Terminal terminal) {
        this.terminal = terminal;
    }

    public static void main(String[] arguments) {
        Locale.setDefault(Locale.ROOT);
        Logging.configure(List.of(arguments).contains("--verbose"));
        System.exit(execute(Terminal.system(), arguments));
    }

    /** Carries out one command line, and returns its exit status. */
    public static int execute(Terminal terminal, String... arguments) {
        Main main = new Main(terminal);
        CommandLine line = new CommandLine(main);
        line.getCommandSpec().version("tidemark " + Build.version());
        List<Map.Entry<String, Supplier<Object>>> named = COMMANDS.stream()
                .filter(command -> arguments.length > 0 && command.getKey().equals(arguments[0]))
                .toList();
        (named.isEmpty() ? COMMANDS : named)
                .forEach(command ->
                        line.addSubcommand(command.getKey(), command.getValue().get()));
        line.setOut(terminal.out())
                .setErr(terminal.err())
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setUsageHelpWidth(100)
                .setParameterExceptionHandler((failure, given) -> main.reportUsage(failure))
                .setExecutionExceptionHandler((failure, command, parsed) -> main.report(failure));
        if (arguments.length == 0) {
            line.usage(terminal.err());
            return Exit.BAD_INPUT;
        }
        try {
            int status = line.execute(arguments);
            boolean lost = terminal.out().checkError() && status == Exit.SUCCESS;
            return lost
                    ? main.report(TidemarkException.system("Standard output was closed or full, so results were lost."))
                    : status;
        } catch (OutOfMemoryError full) {
            return main.report(
                    TidemarkException.system("Java ran out of memory. Give it more, as in JAVA_OPTS=-Xmx4g.", full));
        } catch (NoClassDefFoundError missing) {
            return main.report(TidemarkException.system(
                    "This Java lacks " + missing.getMessage() + ". Use a full JRE, with all its modules.", missing));
        }
    }

    CommandLine withAllCommands() {
        CommandLine line = new CommandLine(new Main(terminal));
        COMMANDS.forEach(command ->
                line.addSubcommand(command.getKey(), command.getValue().get()));
        return line;
    }

    private int reportUsage(CommandLine.ParameterException failure) {
        List<String> near = failure instanceof CommandLine.UnmatchedArgumentException unmatched
                ? unmatched.getSuggestions()
                : List.of();
        return report(TidemarkException.input(failure.getMessage() + "."
                + (near.isEmpty() ? "" : " Did you mean '" + near.get(0) + "'?") + " See '"
                + failure.getCommandLine().getCommandSpec().qualifiedName() + " --help'."));
    }

    /** Prints a failure as one message, and gives its exit status. */
    int report(Exception failure) {
        TidemarkException known = Errors.explained(failure);
        terminal.out().flush();
        terminal.err().println("error: " + Errors.redact(String.valueOf(known.getMessage())));
        if (verbose) {
            StringWriter trace = new StringWriter();
            known.printStackTrace(new PrintWriter(trace));
            terminal.err().print(Errors.redact(trace.toString()));
        }
        terminal.err().flush();
        return Exit.of(known);
    }

    Terminal terminal() {
        return terminal;
    }

    boolean json() {
        return json;
    }

    /** An option outranks the environment, so {@code --home} means the embedded database even under TIDEMARK_DB. */
    Location location() {
        return new Location(
                url != null || home != null
                        ? url
                        : terminal.variable("TIDEMARK_DB").orElse(null),
                home != null ? home : Path.of(terminal.variable("TIDEMARK_HOME").orElse(".tidemark")),
                terminal.environment());
    }
}
