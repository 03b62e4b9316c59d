package dev.tidemark.yaml;

/** A line of a file, counted from 1. */
record Place(String file, int line) {
    static final Place NOWHERE = new Place("", 0);

    @Override
    public String toString() {
        return file + ":" + line;
    }
}
