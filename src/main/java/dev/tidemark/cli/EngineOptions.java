package dev.tidemark.cli;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;
import dev.tidemark.run.Engine;
import dev.tidemark.run.RunResources;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where a replay runs. */
final class EngineOptions {
    private static final int DEFAULT_CONNECTIONS = 8;
    private static final int MAX_CONNECTIONS = 1000;

    private enum Kind {
        LOCAL,
        SPARK
    }

    @Option(names = "--engine", paramLabel = "NAME", description = "local (default) or spark. It changes no result.")
    private Kind kind = Kind.LOCAL;

    @Option(
            names = "--master",
            paramLabel = "URL",
            description = "The Spark master, such as local[2] or spark://host:7077.")
    private @Nullable String master;

    @Option(
            names = "--connections",
            paramLabel = "N",
            description = "Spark's partitions, and so its most connections (default: 8).")
    private @Nullable Integer connections;

    /** The caller closes it. */
    Engine start(RunResources resources, Terminal terminal) {
        if (kind == Kind.LOCAL) {
            if (master != null || connections != null) {
                throw TidemarkException.input("--master and --connections are for Spark. Add --engine spark.");
            }
            return Engine.LOCAL;
        }
        if (resources.rowsPerSecond() > 0) {
            throw TidemarkException.input(
                    "--max-rows-per-second is for the local engine. On Spark, lower --connections.");
        }
        if (connections != null && (connections < 1 || connections > MAX_CONNECTIONS)) {
            throw TidemarkException.input("--connections must be from 1 to " + Words.number(MAX_CONNECTIONS) + ".");
        }
        return Engine.onSpark(master, connections == null ? DEFAULT_CONNECTIONS : connections, terminal.interactive());
    }
}
