package dev.tidemark.bench.peer;

/** Reads every event and discards it: what any program outside the database must do at least. Prints the count. */
public final class Floor {
    private Floor() {}

    public static void main(String[] arguments) throws Exception {
        long rows = 0;
        try (CopyReader events = new CopyReader("events")) {
            while (events.next()) {
                rows++;
            }
        }
        System.out.println(rows);
    }
}
