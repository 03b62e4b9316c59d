package dev.tidemark.server;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;
import java.util.Map;

/**
 * How a server listens, and how much it takes.
 *
 * @param rate the rows a second that each input takes; 0 for no limit
 * @param burst the rows that an input takes at once after a quiet time
 * @param queue how many appends may wait for a writer
 * @param targets what to hold under overload, within those three limits
 * @param environment where the tokens, and a definition's variables, are looked up
 */
public record ServerOptions(
        String host, int port, long rate, long burst, int queue, LoadTargets targets, Map<String, String> environment) {
    public static final String LOOPBACK = "127.0.0.1";
    public static final int DEFAULT_PORT = 8080;
    public static final int DEFAULT_QUEUE = 32;

    private static final int HIGHEST_PORT = 65_535;
    private static final int LONGEST_QUEUE = 150;
    private static final long HIGHEST_RATE = 1_000_000_000;

    public ServerOptions {
        if (port < 0 || port > HIGHEST_PORT) {
            throw TidemarkException.input("The port must be from 0 to " + HIGHEST_PORT + ".");
        }
        if (rate < 0 || burst < 0 || Math.max(rate, burst) > HIGHEST_RATE || (rate == 0) != (burst == 0)) {
            throw TidemarkException.input("--rate and --burst must be from 1 to " + Words.number(HIGHEST_RATE)
                    + ", and --burst needs --rate.");
        }
        if (queue < 0 || queue > LONGEST_QUEUE) {
            throw TidemarkException.input("--queue must be from 0 to " + LONGEST_QUEUE + ".");
        }
    }

    /** With fixed limits only. */
    public ServerOptions(String host, int port, long rate, long burst, int queue, Map<String, String> environment) {
        this(host, port, rate, burst, queue, LoadTargets.NONE, environment);
    }

    /** On loopback, with no token and no limit on the rate. Port 0 is any free one. */
    public static ServerOptions onPort(int port) {
        return new ServerOptions(LOOPBACK, port, 0, 0, DEFAULT_QUEUE, Map.of());
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
