package dev.tidemark.server;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;

/**
 * Drives a {@link LoadController} on a simulated clock, with seeded senders and a simulated database. The database
 * divides its cores among the batches that it works on, so each gets slower once there are more batches than cores.
 */
final class LoadSimulation {
    private static final long STEP_NANOS = 1_000_000;
    private static final double STEP = 0.001;
    private static final double SECONDS_A_BATCH = 0.002;
    private static final double SECONDS_A_ROW = 0.000_018;
    private static final int BYTES_A_ROW = 50;
    private static final int CORES = 2;

    /** The batches of 1,000 rows that the database stores in a second. */
    static final double CAPACITY = CORES / (SECONDS_A_BATCH + 1000 * SECONDS_A_ROW);

    enum Outcome {
        STORED,
        ROUTED,
        REFUSED
    }

    record Answer(String input, int rows, Outcome outcome, double seconds) {}

    /** What happened in one call of {@link #run}. */
    record Period(List<Answer> answers, double utilisation) {
        Period of(String input) {
            return new Period(
                    answers.stream()
                            .filter(answer -> answer.input().equals(input))
                            .toList(),
                    utilisation);
        }

        long count(Outcome outcome) {
            return answers.stream()
                    .filter(answer -> answer.outcome() == outcome)
                    .count();
        }

        double shareOf(Outcome outcome) {
            return (double) count(outcome) / answers.size();
        }

        long storedRows() {
            return answers.stream()
                    .filter(answer -> answer.outcome() == Outcome.STORED)
                    .mapToLong(Answer::rows)
                    .sum();
        }

        double p99() {
            double[] sorted = answers.stream()
                    .filter(answer -> answer.outcome() != Outcome.REFUSED)
                    .mapToDouble(Answer::seconds)
                    .sorted()
                    .toArray();
            return sorted[(int) Math.ceil(0.99 * sorted.length) - 1];
        }
    }

    /** Sends batches at random times, whatever the answers are. */
    record Sender(String input, double batchesASecond, int rows, boolean routes) {
        Sender(String input, double batchesASecond, int rows) {
            this(input, batchesASecond, rows, /* routes= */ false);
        }
    }

    private static final class Job {
        final Sender sender;
        final Ticket ticket;
        final long arrived;
        final boolean routed;
        double work;

        Job(Sender sender, Ticket ticket, long arrived, boolean routed, double work) {
            this.sender = sender;
            this.ticket = ticket;
            this.arrived = arrived;
            this.routed = routed;
            this.work = work;
        }

        boolean isWorking() {
            return routed || ticket.hasWriter();
        }
    }

    final LoadController controller;
    private final Random random;
    private final List<Job> jobs = new ArrayList<>();
    private final List<Answer> answers = new ArrayList<>();
    private long nanos = -7_000_000_000L;
    private DoubleUnaryOperator speed = batches -> 1;

    LoadSimulation(LoadTargets targets, long seed) {
        random = new Random(seed);
        controller = new LoadController(targets, ServerOptions.DEFAULT_QUEUE, () -> nanos);
    }

    /** Sets the database's speed, given how many batches it works on. 1 is normal, and 0 is a stall. */
    void speed(DoubleUnaryOperator byBatches) {
        speed = byBatches;
    }

    Period run(double seconds, Sender... senders) {
        answers.clear();
        long steps = Math.round(seconds / STEP);
        long busySteps = 0;
        for (long step = 0; step < steps; step++) {
            for (Sender sender : senders) {
                if (random.nextDouble() < sender.batchesASecond() * STEP) {
                    send(sender);
                }
            }
            nanos += STEP_NANOS;
            busySteps += work();
        }
        return new Period(List.copyOf(answers), (double) busySteps / (double) steps / AppendLimiter.WRITERS);
    }

    private void send(Sender sender) {
        controller
                .admit(sender.input(), nanos, (long) sender.rows() * BYTES_A_ROW)
                .ifPresentOrElse(
                        ticket -> jobs.add(new Job(sender, ticket, nanos, /* routed= */ false, cost(sender))),
                        () -> turnAway(sender, nanos));
    }

    private void turnAway(Sender sender, long arrived) {
        Optional<Ticket> routing =
                sender.routes() && jobs.stream().filter(job -> job.routed).count() < AppendRoute.SHEDDERS
                        ? controller.admitToShed(sender.input(), arrived, (long) sender.rows() * BYTES_A_ROW)
                        : Optional.empty();
        routing.ifPresentOrElse(
                ticket -> jobs.add(new Job(sender, ticket, arrived, /* routed= */ true, cost(sender))),
                () -> answer(sender, Outcome.REFUSED, arrived));
    }

    private double cost(Sender sender) {
        return (SECONDS_A_BATCH + sender.rows() * SECONDS_A_ROW) * (0.5 + random.nextDouble());
    }

    /** Does one step's work, and returns how many batches shared it. */
    private int work() {
        List<Job> working = jobs.stream().filter(Job::isWorking).toList();
        double progress = STEP * speed.applyAsDouble(working.size()) * Math.min(1, (double) CORES / working.size());
        for (Job job : working) {
            job.work -= progress;
            if (job.work <= 0) {
                controller.acknowledge(job.ticket, job.sender.rows());
                end(job);
                answer(job.sender, job.routed ? Outcome.ROUTED : Outcome.STORED, job.arrived);
            }
        }
        for (Job job : List.copyOf(jobs)) {
            if (!job.isWorking() && (double) (nanos - job.arrived) / 1e9 > controller.patienceSeconds(job.ticket)) {
                end(job);
                turnAway(job.sender, job.arrived);
            }
        }
        return working.size();
    }

    private void end(Job job) {
        controller.release(job.ticket);
        jobs.remove(job);
    }

    private void answer(Sender sender, Outcome outcome, long arrived) {
        answers.add(new Answer(sender.input(), sender.rows(), outcome, (double) (nanos - arrived) / 1e9));
    }
}
