package dev.tidemark.bench.peer;

/** Sends {@code baseline.sql} to the server. */
public final class Baseline {
    private Baseline() {}

    public static void main(String[] arguments) throws Exception {
        Postgres.execute(Postgres.resource("baseline.sql"));
    }
}
