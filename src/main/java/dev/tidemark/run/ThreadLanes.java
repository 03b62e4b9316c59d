package dev.tidemark.run;

import dev.tidemark.engine.Lanes;
import dev.tidemark.engine.event.Results;
import dev.tidemark.system.Pause;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.IntConsumer;

/** Runs the engine's first lane on the calling thread, and each other on a thread of its own. */
public final class ThreadLanes implements Lanes, AutoCloseable {
    private final List<? extends Results> results;
    private final ExecutorService threads;

    public ThreadLanes(List<? extends Results> results) {
        this.results = results;
        threads = Executors.newFixedThreadPool(Math.max(1, results.size() - 1), work -> Threads.daemon("lane", work));
    }

    @Override
    public int count() {
        return results.size();
    }

    @Override
    public Results results(int lane) {
        return results.get(lane);
    }

    @Override
    public void each(IntConsumer task) {
        List<FutureTask<Boolean>> others = new ArrayList<>();
        for (int lane = 1; lane < count(); lane++) {
            int number = lane;
            others.add(new FutureTask<>(() -> task.accept(number), true));
        }
        others.forEach(threads::execute);
        task.accept(0);
        others.forEach(FutureTask::run); // on a busy machine, do what no other thread has begun instead of waiting
        try {
            for (Future<?> other : others) {
                other.get();
            }
        } catch (ExecutionException failure) {
            throw Threads.rethrow(failure.getCause());
        } catch (InterruptedException interrupted) {
            throw Pause.interruption(interrupted);
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
