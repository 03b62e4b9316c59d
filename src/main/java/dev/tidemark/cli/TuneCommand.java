package dev.tidemark.cli;

import dev.tidemark.TidemarkException;
import dev.tidemark.audit.Trial;
import dev.tidemark.audit.TuneCurve;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.json.Json;
import dev.tidemark.store.Database;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Replay the stored rows under several delays and allowances, and suggest one. Stores nothing.",
        footer = "  tidemark tune signups_by_city --delay 0s,30s,5m --allowed 1h,forever --max-refused 0.5%%")
final class TuneCommand extends BaseCommand {
    @Parameters(paramLabel = "PIPELINE", description = "The pipeline.")
    private String pipeline = "";

    @Option(
            names = "--delay",
            split = ",",
            paramLabel = "DURATION",
            description = "Values of watermark.delay to try (default: its own, and some that fit the data).")
    private List<String> delays = new ArrayList<>();

    @Option(
            names = "--allowed",
            split = ",",
            paramLabel = "DURATION",
            description = "Values of late.allowed to try (default: likewise).")
    private List<String> allowances = new ArrayList<>();

    @Option(
            names = "--max-refused",
            paramLabel = "PERCENT",
            description = "The target: the most rows refused (default: 0.1%%).")
    private String mostRefused = "0.1%";

    @Option(
            names = "--max-corrected",
            paramLabel = "PERCENT",
            description = "The target: the most windows corrected (default: 5%%).")
    private String mostCorrected = "5%";

    @Mixin
    private ThreadsOption threads = new ThreadsOption();

    @Override
    public Integer call() {
        double refused = share(mostRefused);
        double corrected = share(mostCorrected);
        List<Long> delaysToTry = delays.stream().map(TuneCurve::parseDelay).toList();
        List<Long> allowancesToTry =
                allowances.stream().map(TuneCurve::parseAllowance).toList();
        try (Database database = open()) {
            TuneCurve curve =
                    TuneCurve.of(database, pipeline, delaysToTry, allowancesToTry, threads.resources(), progress());
            if (curve.trials().get(0).rows() == 0) {
                throw TidemarkException.input("No stored row reaches the operator of " + pipeline
                        + ", so there is nothing to measure. Load some first.");
            }
            Optional<Trial> suggestion = curve.suggestion(refused, corrected);
            print(
                    () -> Json.object(
                            "pipeline",
                            pipeline,
                            "wait_clock",
                            curve.waitsByArrival() ? "arrival" : "event_time",
                            "max_refused_share",
                            refused,
                            "max_corrected_share",
                            corrected,
                            "trials",
                            curve.trials().stream()
                                    .map(trial -> json(curve, trial))
                                    .toList(),
                            "suggestion",
                            suggestion.map(trial -> json(curve, trial)).orElse(null)),
                    () -> lines(curve, suggestion));
            return Exit.SUCCESS;
        }
    }

    private static double share(String percent) {
        if (!percent.matches("(100|\\d?\\d(\\.\\d+)?)%")) {
            throw TidemarkException.input(
                    Words.quote(percent) + " is no percentage. Write one from 0% to 100%, like 0.5%.");
        }
        return new BigDecimal(percent.replace("%", "")).movePointLeft(2).doubleValue();
    }

    private static Object json(TuneCurve curve, Trial trial) {
        return Json.object(
                "delay", Micros.formatDuration(trial.delay()),
                "allowed", Micros.formatDuration(trial.allowed()),
                "is_applied", curve.isApplied(trial),
                "rows", trial.rows(),
                "refused_rows", trial.refused(),
                "refused_share", trial.refusedShare(),
                "published_windows", trial.published(),
                "corrected_windows", trial.corrected(),
                "corrected_share", trial.correctedShare(),
                "median_wait_seconds", seconds(trial.medianWait()),
                "p95_wait_seconds", seconds(trial.p95Wait()));
    }

    private static @Nullable BigDecimal seconds(@Nullable Long micros) {
        return micros == null ? null : BigDecimal.valueOf(micros, 6);
    }

    private List<String> lines(TuneCurve curve, Optional<Trial> suggestion) {
        boolean hasWindows = curve.pipeline().windowing().isPresent();
        List<String> headings = hasWindows
                ? List.of("delay", "allowed", "rows refused", "windows corrected", "median wait", "p95 wait", "")
                : List.of("delay", "allowed", "rows refused", "");
        List<List<@Nullable String>> rows = new ArrayList<>();
        for (Trial trial : curve.trials()) {
            List<@Nullable String> cells = new ArrayList<>(List.of(
                    Micros.formatDuration(trial.delay()),
                    Micros.formatDuration(trial.allowed()),
                    percent(trial.refusedShare(), trial.refused())));
            if (hasWindows) {
                cells.addAll(List.of(
                        percent(trial.correctedShare(), trial.corrected()),
                        wait(trial.medianWait()),
                        wait(trial.p95Wait())));
            }
            cells.add(((curve.isApplied(trial) ? "applied " : "")
                            + (suggestion.equals(Optional.of(trial)) ? "suggested" : ""))
                    .strip());
            rows.add(cells);
        }
        List<String> lines = new ArrayList<>(QueryResults.table(headings, rows, rows.size()));
        lines.add("");
        if (hasWindows) {
            lines.add("A wait runs from a window's end to its first publication, in "
                    + (curve.waitsByArrival() ? "arrival" : "event") + " time.");
        }
        String target = "at most " + mostRefused + " of rows refused"
                + (hasWindows ? " and " + mostCorrected + " of windows corrected" : "");
        lines.add(suggestion
                .map(trial ->
                        "For " + target + ", the quickest of these is delay: " + Micros.formatDuration(trial.delay())
                                + ", allowed: " + Micros.formatDuration(trial.allowed()) + ".")
                .orElse("None of these has " + target + ". Try longer ones, with --delay and --allowed."));
        return lines;
    }

    private static String percent(double share, long count) {
        return String.format(Locale.ROOT, "%6.2f%% (%,d)", 100 * share, count);
    }

    /** To the second, once it is that long. */
    private static String wait(@Nullable Long micros) {
        if (micros == null) {
            return "-";
        }
        return Micros.formatDuration(Math.abs(micros) < Micros.SECOND ? micros : micros - micros % Micros.SECOND);
    }
}
