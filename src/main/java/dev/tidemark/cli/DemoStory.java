package dev.tidemark.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tidemark.app.Application;
import dev.tidemark.app.ApplyDefinition;
import dev.tidemark.app.LoadFiles;
import dev.tidemark.app.Rerun;
import dev.tidemark.app.RunPipelines;
import dev.tidemark.app.RunReference;
import dev.tidemark.app.RunSql;
import dev.tidemark.model.Heading;
import dev.tidemark.model.RowReceiver;
import dev.tidemark.model.RunReport;
import dev.tidemark.run.RunRequest;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The demo's story. Every figure in it is read back from the database. */
final class DemoStory {
    private static final String BLAME = """
            select window_start::time as minute, city, coalesce(d.old_signups, 0) as was, coalesce(d.new_signups, 0) as now,
                   _event_id as event, _cause as cause,
                   coalesce((_old_version ->> 'activity') || ': ' || (_old_version ->> 'city') || ' -> '
                                || (_new_version ->> 'city') || ', recorded ' || _recorded_at::date,
                            'signed up at ' || _event_time::time || ', loaded after run 1') as detail
            from tm_signups_by_city.diff(1, 2) as d
            join tm_signups_by_city.diff_events(1, 2) using (window_start, city)
            order by 1, 2
            """;

    private static final String REFUND = """
            select format('5. Order %s is refunded. That corrects the published revenue of %s from %s to %s.',
                          _event_id, window_start::date, _previous_revenue, revenue)
            from tm_daily_revenue.corrections
            """;

    private final Application app;
    private final PrintWriter out;

    DemoStory(Application app, PrintWriter out) {
        this.app = app;
        this.out = out;
    }

    /** Tells it, and says whether the rerun had the first run's fingerprint. */
    boolean tell() throws IOException {
        try (InputStream yaml = resource("tidemark.yaml")) {
            String source = new String(yaml.readAllBytes(), UTF_8);
            new ApplyDefinition(() -> app, warning -> {}).apply("tidemark.yaml", source);
        }
        load("activities", "activities.csv");
        load("signups", "signups.csv");
        RunReport first = run("signups_by_city");
        out.println("1. Yoga moves from Oslo to Bergen at 09:01. Each sign-up counts where it was then:");
        show("select window_start::time as minute, city, signups, revenue, _status as status"
                + " from tm_signups_by_city.windows order by 1, 2");

        load("signups", "late-signup.csv");
        load("activities", "restated-city.csv");
        run("signups_by_city");
        out.println("2. A sign-up from 09:00:40 arrives late. Its window was published, so it is corrected:");
        show("select window_start::time as minute, city, _previous_signups as was, signups as now, _event_id as cause"
                + " from tm_signups_by_city.corrections");

        Rerun.Result again = new Rerun(app).rerun(RunReference.of(first.run().id()));
        boolean same = again.reproduced();
        out.println("3. Run 1, replayed on the rows that it saw, has " + (same ? "the same" : "ANOTHER")
                + " fingerprint: " + again.rerun().run().fingerprint());

        out.println("4. A city was also restated. The diff of runs 1 and 2 blames each change on an event:");
        show(BLAME);

        load("orders", "orders.csv");
        run("daily_revenue");
        load("orders", "refund.csv");
        run("daily_revenue");
        say(REFUND);
        return same;
    }

    private void load(String input, String file) throws IOException {
        try (InputStream rows = resource(file)) {
            new LoadFiles(app).load(input, rows);
        }
    }

    private RunReport run(String pipeline) {
        return new RunPipelines(app).run(RunRequest.of(List.of(pipeline))).get(0);
    }

    private void show(String query) {
        new RunSql(app).run(query, new TablePrinter(out));
        out.println();
        out.flush();
    }

    /** Prints the sentence that a query returns. */
    private void say(String query) {
        new RunSql(app).run(query, new RowReceiver() {
            @Override
            public void begin(List<Heading> headings) {}

            @Override
            public void row(List<@Nullable String> values) {
                out.println(values.get(0));
            }

            @Override
            public void end() {
                out.flush();
            }
        });
    }

    private static InputStream resource(String name) {
        return requireNonNull(DemoStory.class.getResourceAsStream("/dev/tidemark/demo/" + name));
    }
}
