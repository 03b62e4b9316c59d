package dev.tidemark.app;

import dev.tidemark.TidemarkException;
import dev.tidemark.model.Run;
import dev.tidemark.store.catalog.RunNames;
import dev.tidemark.store.catalog.Runs;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Names runs, which also keeps them from being pruned. Each method returns the runs' ids. */
public final class LabelRun {
    private final Application app;

    public LabelRun(Application app) {
        this.app = app;
    }

    /** Labels the run that each reference names: in each of the given pipelines, or else in all that it fits. */
    public List<Integer> add(List<String> references, List<String> pipelines, String label) {
        app.finishErasure();
        return app.database.call(transaction -> {
            Set<Run> named = new LinkedHashSet<>();
            for (String reference : references) {
                if (pipelines.isEmpty()) {
                    named.addAll(new RunReference(reference, null).resolveAll(transaction));
                }
                pipelines.forEach(pipeline -> named.add(new RunReference(reference, pipeline).resolve(transaction)));
            }
            if (named.stream().map(Run::pipeline).distinct().count() < named.size()) {
                throw TidemarkException.input("A label can be on only one run of each pipeline. Nothing was labelled.");
            }
            new Runs(transaction).inLockOrder(named).forEach(run -> new RunNames(transaction).label(run, label));
            return named.stream().map(Run::id).sorted().toList();
        });
    }

    public List<Integer> remove(String label, List<String> pipelines) {
        app.finishErasure();
        return app.database.call(transaction -> new RunNames(transaction).unlabel(label, pipelines));
    }
}
