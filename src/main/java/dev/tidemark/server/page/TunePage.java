package dev.tidemark.server.page;

import static java.util.stream.Collectors.groupingBy;

import dev.tidemark.TidemarkException;
import dev.tidemark.app.Application;
import dev.tidemark.app.Tune;
import dev.tidemark.audit.Trial;
import dev.tidemark.audit.TuneCurve;
import dev.tidemark.definition.Micros;
import dev.tidemark.plan.Definition;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.run.Progress;
import dev.tidemark.run.RunResources;
import dev.tidemark.text.TuneText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The page that replays a pipeline's stored events with other watermark delays and allowed lateness.
 *
 * @param result null until the user asks for a replay
 */
public record TunePage(Frame frame, Form form, @Nullable Outcomes result) {
    private static final int MAX_CHOICES = 6;
    private static final int MAX_IDLES = 2;

    /** What the replays found. */
    public record Outcomes(String advice, List<String> warnings, List<Chart> charts, TextTable trials) {}

    static boolean suits(Pipeline pipeline) {
        return pipeline.upstream() == null && pipeline.operation().latePolicy().isPresent();
    }

    /**
     * Builds the page. A replay is expensive, so it runs only if the address asks for one and the request did not come
     * from another site.
     *
     * @param turn the semaphore that allows one replay at a time
     */
    static TunePage read(Application app, String name, PageAddress address, boolean fromElsewhere, Semaphore turn) {
        Definition definition = PageFailure.orNotFound(app::definition);
        if (!suits(PageFailure.orNotFound(() -> definition.pipeline(name)))) {
            throw new PageFailure(
                    404,
                    "The pipeline " + name
                            + " reads another, or has no window, join or sort, so there is nothing to tune.");
        }
        Frame frame = Frame.of("Tune " + name, definition, Cell.pipeline(name));
        Form form = Form.to(
                address.only().with("replay", "on"),
                "",
                List.of(
                        Form.Field.text(address, "Delays", "delay", "0s, 30s, 5m"),
                        Form.Field.text(address, "Allowances", "allowed", "1h, forever"),
                        Form.Field.text(address, "Idle", "idle", "10m, forever")),
                "Replay",
                null);
        return PageFailure.keepingForms(
                frame,
                List.of(form),
                () -> new TunePage(
                        frame,
                        form,
                        address.has("replay") && !fromElsewhere ? replay(app, name, address, turn) : null));
    }

    private static Outcomes replay(Application app, String name, PageAddress address, Semaphore turn) {
        TuneCurve.Choices chosen = new TuneCurve.Choices(
                durations(address.text("delay"), TuneCurve::parseDelay),
                durations(address.text("allowed"), TuneCurve::parseAllowance),
                durations(address.text("idle"), TuneCurve::parseAllowance));
        if (chosen.idles().size() > MAX_IDLES) {
            throw TidemarkException.input(
                    "This page tries at most " + MAX_IDLES + " values of idle. 'tidemark tune' takes more.");
        }
        if (!turn.tryAcquire()) {
            throw new PageFailure(
                    429, "Another curve is being replayed, and only one is at a time. Reload this page in a moment.");
        }
        try {
            return outcomes(new Tune(app).curve(name, chosen, RunResources.standard(), Progress.SILENT));
        } finally {
            turn.release();
        }
    }

    private static List<Long> durations(String list, Function<String, Long> parser) {
        List<Long> durations = Pattern.compile(",")
                .splitAsStream(list)
                .map(String::strip)
                .filter(text -> !text.isEmpty())
                .map(parser)
                .toList();
        if (durations.size() > MAX_CHOICES) {
            throw TidemarkException.input("This page tries at most " + MAX_CHOICES
                    + " delays and as many allowances. 'tidemark tune' takes more.");
        }
        return durations;
    }

    private static Outcomes outcomes(TuneCurve curve) {
        if (curve.isEmpty()) {
            return new Outcomes(
                    "No stored row reaches the operator, so there is nothing to measure. Add some with 'tidemark load'.",
                    List.of(),
                    List.of(),
                    TextTable.of("trials", List.of(), List.of()));
        }
        TuneText text = new TuneText(
                curve, TuneText.share(TuneText.DEFAULT_MAX_REFUSED), TuneText.share(TuneText.DEFAULT_MAX_CORRECTED));
        // The flat curve of a trial that is no candidate would look like the best of all.
        Map<Long, List<Trial>> byIdle = curve.trials().stream()
                .filter(Trial::isCandidate)
                .collect(groupingBy(Trial::idle, TreeMap::new, Collectors.toList()));
        List<Chart> charts = new ArrayList<>();
        byIdle.forEach((idle, trials) -> {
            String suffix = text.showsIdle() ? ", idle " + Micros.formatDuration(idle) : "";
            charts.add(chart("Rows refused" + suffix, curve, trials, Trial::refusedShare));
            if (text.hasWindows()) {
                charts.add(chart("Windows corrected" + suffix, curve, trials, Trial::correctedShare));
            }
        });
        List<List<Cell>> rows = new ArrayList<>();
        for (Trial trial : curve.trials()) {
            List<Cell> cells = new ArrayList<>();
            text.settings(trial).forEach(setting -> cells.add(Cell.of(setting)));
            text.figures(trial)
                    .forEach(figure -> cells.add(Cell.of(figure.strip()).as("number")));
            cells.add(text.notes(trial).isEmpty() ? Cell.BLANK : Cell.state(String.join(", ", text.notes(trial))));
            rows.add(cells);
        }
        List<String> headings =
                Stream.concat(text.headings().stream(), Stream.of("note")).toList();
        String advice =
                text.advice() + text.legend().map(legend -> " " + legend).orElse("");
        return new Outcomes(advice, text.warnings(), charts, TextTable.of("trials", headings, rows));
    }

    private static Chart chart(String title, TuneCurve curve, List<Trial> trials, ToDoubleFunction<Trial> share) {
        List<Long> delays = trials.stream().map(Trial::delay).distinct().toList();
        List<Long> allowances = trials.stream().map(Trial::allowed).distinct().toList();
        double highest = 100 * trials.stream().mapToDouble(share).max().orElseThrow();
        Chart chart = new Chart(
                title,
                "watermark delay",
                Scale.names(delays.stream().map(Micros::formatDuration).toList()),
                Scale.numbers(0, highest == 0 ? 1 : highest * 1.05, 0, "%"));
        for (int i = 0; i < allowances.size(); i++) {
            long allowed = allowances.get(i);
            Chart.Layer line = chart.layer("curve series-" + i, "allowed " + Micros.formatDuration(allowed));
            Chart.Layer points = chart.layer("points series-" + i, "");
            trials.stream().filter(trial -> trial.allowed() == allowed).forEach(trial -> {
                line.lineTo(delays.indexOf(trial.delay()), 100 * share.applyAsDouble(trial));
                points.dot(delays.indexOf(trial.delay()), 100 * share.applyAsDouble(trial));
            });
        }
        Chart.Layer applied = chart.layer("applied", "as applied");
        trials.stream()
                .filter(curve::isApplied)
                .forEach(trial -> applied.cross(delays.indexOf(trial.delay()), 100 * share.applyAsDouble(trial)));
        return chart;
    }
}
