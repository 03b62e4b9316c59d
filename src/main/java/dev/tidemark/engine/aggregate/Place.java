package dev.tidemark.engine.aggregate;

/** A row's place in event-time order. Arrival order breaks ties. */
record Place(long time, long index) implements Comparable<Place> {
    @Override
    public int compareTo(Place other) {
        return time == other.time ? Long.compare(index, other.index) : Long.compare(time, other.time);
    }
}
