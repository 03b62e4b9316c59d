package dev.tidemark.cli;

/** Sends Tidemark's own log to standard error, and keeps the libraries' out of it. */
final class Logging {
    private Logging() {}

    static void configure(boolean verbose) {
        set("defaultLogLevel", "off");
        set("log.dev.tidemark", verbose ? "debug" : "warn");
        set("log.org.apache.spark", verbose ? "warn" : "off");
        set("showThreadName", "false");
        set("showLogName", "false");
        // The driver logs through java.util.logging, and may quote a URL with its password.
        java.util.logging.LogManager.getLogManager().reset();
    }

    private static void set(String key, String value) {
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger." + key, value);
    }
}
