package dev.tidemark.cli;

import static java.util.Objects.requireNonNull;

import dev.tidemark.run.Progress;
import me.tongfei.progressbar.ConsoleProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** A bar on standard error, which is wiped when the replay ends. */
final class ProgressLine implements Progress {
    private static final int WIDTH = 79;
    private static final int REFRESH_MILLIS = 200;

    private @Nullable ProgressBar bar;

    @Override
    public void begin(String pipeline, long rows) {
        bar = ProgressBar.builder()
                .setTaskName(pipeline)
                .setInitialMax(rows)
                .setStyle(ProgressBarStyle.ASCII)
                .setUpdateIntervalMillis(REFRESH_MILLIS)
                .setMaxRenderedLength(WIDTH)
                .setConsumer(new ConsoleProgressBarConsumer(System.err, WIDTH) {
                    @Override
                    public void close() {
                        clear();
                    }
                })
                .build();
    }

    @Override
    public void advance(long rows) {
        requireNonNull(bar).stepBy(rows);
    }

    @Override
    public void end() {
        if (bar != null) {
            bar.close();
            bar = null;
        }
    }
}
