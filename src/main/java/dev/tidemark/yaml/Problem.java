package dev.tidemark.yaml;

/** Something wrong at one line. It is thrown to give up on one setting; reading goes on with the next. */
final class Problem extends RuntimeException {
    private final transient Place place;

    Problem(Place place, String message) {
        super(message, null, false, false);
        this.place = place;
    }

    /**
     * A problem that is not reported. Throw it to skip a setting that depends on one whose error is already recorded,
     * so that one mistake gives one message.
     */
    static Problem followOn() {
        return new Problem(Place.NOWHERE, "");
    }

    boolean isFollowOn() {
        return place.equals(Place.NOWHERE);
    }

    Place place() {
        return place;
    }
}
