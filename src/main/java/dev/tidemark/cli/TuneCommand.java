package dev.tidemark.cli;

import dev.tidemark.TidemarkException;
import dev.tidemark.app.Application;
import dev.tidemark.app.Tune;
import dev.tidemark.audit.ClockSurvey;
import dev.tidemark.audit.OffsetRows;
import dev.tidemark.audit.Trial;
import dev.tidemark.audit.TuneCurve;
import dev.tidemark.definition.Micros;
import dev.tidemark.json.Json;
import dev.tidemark.text.ClockText;
import dev.tidemark.text.TuneText;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description =
                "Replay the stored rows under several delays and allowances, and suggest one; or estimate the sources' clocks. Stores nothing.",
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
            names = "--idle",
            split = ",",
            paramLabel = "DURATION",
            description =
                    "Values of watermark.idle to try, or forever for none (default: its own, and a shorter one if a silent source stalls the watermark).")
    private List<String> idles = new ArrayList<>();

    @Option(
            names = "--max-refused",
            paramLabel = "PERCENT",
            description = "The target: the most rows refused (default: 0.1%%).")
    private String mostRefused = TuneText.DEFAULT_MAX_REFUSED;

    @Option(
            names = "--max-corrected",
            paramLabel = "PERCENT",
            description = "The target: the most windows corrected (default: 5%%).")
    private String mostCorrected = TuneText.DEFAULT_MAX_CORRECTED;

    @Option(
            names = "--clocks",
            description =
                    "Estimate each source's offset, drift and jitter instead, and print the clock_offsets to use.")
    private boolean clocks;

    @Option(
            names = "--transit",
            paramLabel = "DURATION",
            description = "With --clocks: the least time that a row takes to arrive (default: 0s).")
    private @Nullable String transit;

    @Option(
            names = "--reference",
            paramLabel = "SOURCE",
            description = "With --clocks: a source whose clock is right, to measure that time by.")
    private @Nullable String reference;

    @Option(names = "--csv", description = "With --clocks: print the offsets as rows to load into a dimension.")
    private boolean csv;

    @Mixin
    private ThreadsOption threads = new ThreadsOption();

    @Override
    public Integer call() {
        if (clocks) {
            return estimateClocks();
        }
        if (transit != null || reference != null || csv) {
            throw TidemarkException.input("--transit, --reference and --csv go only with --clocks.");
        }
        double refused = TuneText.share(mostRefused);
        double corrected = TuneText.share(mostCorrected);
        TuneCurve.Choices chosen = new TuneCurve.Choices(
                delays.stream().map(TuneCurve::parseDelay).toList(),
                allowances.stream().map(TuneCurve::parseAllowance).toList(),
                idles.stream().map(TuneCurve::parseAllowance).toList());
        try (Application app = open()) {
            TuneCurve curve = new Tune(app).curve(pipeline, chosen, threads.resources(), progress());
            if (curve.isEmpty()) {
                throw TidemarkException.input("No stored row reaches the operator of " + pipeline
                        + ", so there is nothing to measure. Load some first.");
            }
            TuneText text = new TuneText(curve, refused, corrected);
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
                                    .map(trial -> json(text, trial))
                                    .toList(),
                            "suggestion",
                            text.suggestion().map(trial -> json(text, trial)).orElse(null),
                            "warnings",
                            text.warnings()),
                    () -> lines(text));
            return Exit.SUCCESS;
        }
    }

    private int estimateClocks() {
        if (!delays.isEmpty() || !allowances.isEmpty() || !idles.isEmpty()) {
            throw TidemarkException.input(
                    "--clocks tries no --delay, --allowed or --idle. Correct the clocks first, and then tune those.");
        }
        if (transit != null && reference != null) {
            throw TidemarkException.input(
                    "--reference measures the time that --transit states. Give only one of them.");
        }
        if (csv && main().json()) {
            throw TidemarkException.input("Give only one of --csv and --json.");
        }
        long least = transit == null ? 0 : TuneCurve.parseDelay(transit);
        try (Application app = open()) {
            ClockSurvey survey = new Tune(app).clocks(pipeline, least, reference, threads.resources(), progress());
            ClockSummary summary = new ClockSummary(survey);
            if (csv) {
                if (survey.followsColumn()) {
                    throw TidemarkException.input("No offsets were written, because " + ClockText.FOLLOWS_COLUMN);
                }
                OffsetRows offsets = new OffsetRows(survey);
                List<List<@Nullable String>> rows = offsets.rows();
                QueryResults.ofText(offsets.headings(), rows, rows.size()).sendTo(new CsvPrinter(out()));
            } else {
                print(summary::json, summary::lines);
            }
            summary.warnings(csv).forEach(this::warn);
            return Exit.SUCCESS;
        }
    }

    private static Object json(TuneText text, Trial trial) {
        return Json.object(
                "delay",
                Micros.formatDuration(trial.delay()),
                "allowed",
                Micros.formatDuration(trial.allowed()),
                "idle",
                trial.idle() == Micros.FOREVER ? null : Micros.formatDuration(trial.idle()),
                "is_applied",
                text.curve().isApplied(trial),
                "is_candidate",
                trial.isCandidate(),
                "objection",
                text.objection(trial).orElse(null),
                "silent_sources",
                trial.stall() == null ? List.of() : trial.stall().silent(),
                "pending_rows",
                trial.pending(),
                "rows",
                trial.rows(),
                "refused_rows",
                trial.refused(),
                "refused_share",
                trial.refusedShare(),
                "published_windows",
                trial.published(),
                "corrected_windows",
                trial.corrected(),
                "corrected_share",
                trial.correctedShare(),
                "median_wait_seconds",
                seconds(trial.medianWait()),
                "p95_wait_seconds",
                seconds(trial.p95Wait()));
    }

    private static @Nullable BigDecimal seconds(@Nullable Long micros) {
        return micros == null ? null : BigDecimal.valueOf(micros, 6);
    }

    private static List<String> lines(TuneText text) {
        List<List<@Nullable String>> rows = new ArrayList<>();
        for (Trial trial : text.curve().trials()) {
            List<@Nullable String> cells = new ArrayList<>(text.settings(trial));
            cells.addAll(text.figures(trial));
            cells.add(String.join(", ", text.notes(trial)));
            rows.add(cells);
        }
        List<String> headings =
                Stream.concat(text.headings().stream(), Stream.of("")).toList();
        List<String> lines = new ArrayList<>(QueryResults.table(headings, rows, rows.size()));
        lines.add("");
        text.legend().ifPresent(lines::add);
        lines.addAll(text.warnings());
        lines.add(text.advice());
        return lines;
    }
}
