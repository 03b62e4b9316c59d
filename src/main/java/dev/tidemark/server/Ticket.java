package dev.tidemark.server;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** One batch's passage through the {@link LoadController}, from its admission to its end. */
final class Ticket {
    /**
     * A batch is taken to have stalled once it has worked for this long plus {@link #STALL_SECONDS_A_BYTE}, and for
     * {@link #STALL_FACTOR} times its input's mean.
     */
    private static final double STALL_SECONDS = 1;

    private static final double STALL_SECONDS_A_BYTE = 2e-6;
    private static final double STALL_FACTOR = 4;

    private final InputShare share;
    private final double arrived;
    private final double chargeLimit;
    private final CountDownLatch writer = new CountDownLatch(1);
    private double charged;

    Ticket(InputShare share, double arrived, long bytes) {
        this.share = share;
        this.arrived = arrived;
        chargeLimit =
                Math.max(STALL_SECONDS + STALL_SECONDS_A_BYTE * (double) bytes, STALL_FACTOR * share.meanSeconds());
    }

    InputShare share() {
        return share;
    }

    double arrived() {
        return arrived;
    }

    /** Charges the input for work. A stall is free, or else the input would stay in debt long after it ended. */
    void charge(double seconds) {
        double due = Math.min(seconds, chargeLimit - charged);
        share.charge(due);
        charged += due;
    }

    double charged() {
        return charged;
    }

    void giveWriter() {
        writer.countDown();
    }

    boolean hasWriter() {
        return writer.getCount() == 0;
    }

    /** Returns false if the time ran out, or the thread was interrupted. */
    boolean awaitWriter(double seconds) {
        try {
            return writer.await((long) (seconds * 1e9), TimeUnit.NANOSECONDS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
