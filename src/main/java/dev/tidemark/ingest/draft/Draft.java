package dev.tidemark.ingest.draft;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Capture;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.FileSettings;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import dev.tidemark.ingest.capture.SourceRows;
import dev.tidemark.ingest.file.FileContent;
import dev.tidemark.ingest.file.Format;
import dev.tidemark.ingest.file.Row;
import dev.tidemark.ingest.file.Rows;
import dev.tidemark.ingest.value.Ambiguity;
import dev.tidemark.store.capture.CaptureSource;
import dev.tidemark.yaml.DefinitionReader;
import dev.tidemark.yaml.DefinitionSchema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Drafts a definition from the user's files and tables for {@code tidemark init}, with the commands to run next. */
public final class Draft {
    /** An input, with its lines under {@code file}. */
    private record Drafted(InputDraft input, List<String> fileSettings) {}

    private final FileSettings settings;
    private final boolean asDimensions;
    private final Set<String> taken = new HashSet<>();
    private final List<Drafted> inputs = new ArrayList<>();
    private final List<PipelineDraft> pipelines = new ArrayList<>();
    private final Set<String> fetches = new LinkedHashSet<>();
    private final List<String> summary = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();

    public Draft(FileSettings settings, boolean asDimensions) {
        this.settings = settings;
        this.asDimensions = asDimensions;
    }

    /** Adds an input for each set of files that have the same columns. */
    public void addFiles(List<FileContent> files) {
        Map<Set<String>, List<Sample.Part>> byColumns = new LinkedHashMap<>();
        for (FileContent file : files) {
            Format format = Format.of(file, settings);
            Sample.Part part = new Sample.Part(file.name(), () -> format.open(file, settings, List.of()));
            try (Rows rows = part.open().get()) {
                Row first = rows.next();
                byColumns
                        .computeIfAbsent(
                                Set.copyOf(first == null ? rows.names() : first.names()), any -> new ArrayList<>())
                        .add(part);
            }
        }
        boolean hasEvents = byColumns.values().stream()
                .anyMatch(parts -> Vocabulary.EVENTS.has(Quoting.name(commonStem(parts), "data", new HashSet<>())));
        for (List<Sample.Part> parts : byColumns.values()) {
            Sample sample = new Sample(parts, Map.of(), settings);
            String name = Quoting.name(commonStem(parts), "data", taken);
            // Beside events, a list of customers is there to be looked up, even if it says when each signed up.
            InputDraft input = InputDraft.of(
                    name, sample, asDimensions || (hasEvents && Vocabulary.THINGS.has(name)), null, List.of());
            boolean hasBadRows = add(input, /* tryIt= */ true);
            String load = "tidemark load " + input.name + " ";
            List<String> times =
                    input.dimension().map(DimensionRoles::snapshotTimes).orElse(List.of());
            for (int i = 0; i < times.size(); i++) {
                fetches.add(load + Quoting.shell(parts.get(i).name()) + " --snapshot " + times.get(i));
            }
            if (times.isEmpty()) {
                fetches.add(load
                        + parts.stream().map(part -> Quoting.shell(part.name())).collect(joining(" "))
                        + (hasBadRows ? " --quarantine" : ""));
            }
        }
    }

    /** The words with which all the files' names begin, without numbers at either end; or else the first file's. */
    private static String commonStem(List<Sample.Part> parts) {
        List<String> stems = parts.stream()
                .map(part -> part.name()
                        .replaceFirst("(?s).*[/\\\\]", "")
                        .replaceFirst("(\\.\\w{2,7})?(\\.gz)?$", "")
                        .replaceAll("^[\\d_ .-]+|[\\d_ .()-]+$", ""))
                .distinct()
                .toList();
        String common = stems.stream()
                .reduce((one, other) ->
                        one.substring(0, Arrays.mismatch((one + "\0").toCharArray(), other.toCharArray())))
                .orElseThrow()
                .replaceFirst("[^_ .-]*$", "");
        return stems.size() == 1 || common.isEmpty() ? stems.get(0) : common;
    }

    /** Adds an input that captures a table. */
    public void addTable(Capture table, CaptureSource source) {
        List<String> key = source.primaryKey();
        Map<String, Type> types = new HashMap<>();
        source.fields().forEach(field -> types.put(field.name(), field.type()));
        Sample.Part part = new Sample.Part(table.label(), () -> {
            source.sample(key, Sample.MAX_ROWS / 10);
            return new SourceRows(source, source.fields());
        });
        String name = Quoting.name(table.source().replaceFirst("(?s).*\\.", ""), "data", taken);
        InputDraft input =
                InputDraft.of(name, new Sample(List.of(part), types, FileSettings.NONE), asDimensions, table, key);
        add(input, input.stream().isPresent());
        fetches.add("tidemark capture");
    }

    /** Adds an input, and a first pipeline if it is a stream. Returns whether a trial load found bad rows. */
    private boolean add(InputDraft input, boolean tryIt) {
        if (!input.sample.hasHeader()) {
            input.fileSetting("header: false  # the cells are in the order of the columns below, which you can rename");
        }
        Input checked = input.read(fileSettings(null, /* isLocal= */ false));
        SampleLoad trial = tryIt ? new SampleLoad(checked, input) : null;
        inputs.add(new Drafted(input, fileSettings(trial, input.sample.isLocal())));
        warnings.addAll(input.warnings());
        summary.add(input.kind() + " " + input.name + ": "
                + Words.count(checked.columns().size(), "column")
                + checked.roles().entrySet().stream()
                        .filter(role -> !role.getValue().isEmpty())
                        .map(role -> ", " + role.getKey() + " "
                                + role.getValue().stream().map(Column::name).collect(joining(" and ")))
                        .collect(joining()));
        if (trial != null && input.stream().isPresent()) {
            pipelines.add(new PipelineDraft(input, checked, trial, taken));
            summary.add("pipeline " + pipelines.get(pipelines.size() - 1).name);
        }
        if (trial == null || trial.badRows() == 0) {
            return false;
        }
        warnings.add(input.name + " has " + Words.count(trial.badRows(), "bad row") + ". The first is "
                + trial.firstFault());
        return true;
    }

    /**
     * The YAML lines under {@code file}: the user's settings, plus the decimal mark and date order that the sample
     * showed. Those are written down because a later, smaller file may have no value that settles them.
     */
    private List<String> fileSettings(@Nullable SampleLoad trial, boolean isLocal) {
        List<String> lines = new ArrayList<>();
        if (settings.encoding() != null) {
            lines.add("encoding: " + Quoting.yaml(settings.encoding().name()));
        }
        if (settings.separator() != null) {
            lines.add("separator: " + Quoting.yaml(settings.separator().toString()));
        }
        if (settings.sheet() != null) {
            lines.add("sheet: " + Quoting.yaml(settings.sheet()));
        }
        if (!settings.nulls().isEmpty()) {
            lines.add("nulls: " + settings.nulls().stream().map(Quoting::yaml).toList());
        }
        for (Ambiguity ambiguity : Ambiguity.values()) {
            Optional.ofNullable(ambiguity.settledBy(settings))
                    .map(ambiguity::value)
                    .or(() -> Optional.ofNullable(trial)
                            .flatMap(tried -> tried.answer(ambiguity))
                            .filter(answer -> isLocal || !answer.equals("point")))
                    .ifPresent(answer -> lines.add(Words.of(ambiguity) + ": " + answer));
        }
        return lines;
    }

    /** The definition's text, checked as {@code apply} checks it. Call it only once. */
    public String yaml() {
        for (PipelineDraft pipeline : pipelines) {
            inputs.stream()
                    .map(Drafted::input)
                    .forEach(input -> input.dimension()
                            .filter(roles -> pipeline.lookUp(input, roles))
                            .ifPresent(roles -> summary.add("lookup of " + input.name + " in " + pipeline.name)));
        }
        String yaml =
                "# Drafted by 'tidemark init'. Check the types and roles first: once applied, they cannot change.\n"
                        + DefinitionSchema.POINTER + "version: 1\n"
                        + section("streams", inputs("stream"))
                        + section("dimensions", inputs("dimension"))
                        + section(
                                "pipelines",
                                pipelines.stream().map(PipelineDraft::yaml).collect(joining()));
        return DefinitionReader.read(
                        "the draft",
                        yaml,
                        (owner, text, scope) -> inputs.stream()
                                .flatMap(drafted -> drafted.input().expression(text).stream())
                                .findFirst()
                                .orElseThrow())
                .source();
    }

    private String inputs(String kind) {
        return inputs.stream()
                .filter(drafted -> drafted.input().kind().equals(kind))
                .map(drafted -> drafted.input().yaml(drafted.fileSettings()))
                .collect(joining());
    }

    private static String section(String key, String body) {
        return body.isEmpty() ? "" : "\n" + key + ":\n" + body;
    }

    /** A line for each input and pipeline. */
    public List<String> summary() {
        return summary;
    }

    public List<String> warnings() {
        return warnings;
    }

    /** The commands that lead to a result, once the definition is in this file. */
    public List<String> nextSteps(String file) {
        List<String> steps = new ArrayList<>();
        steps.add("tidemark apply" + (file.equals("tidemark.yaml") ? "" : " " + Quoting.shell(file)));
        steps.addAll(fetches);
        if (!pipelines.isEmpty()) {
            steps.add("tidemark run");
            steps.add("tidemark sql 'select * from tm_" + pipelines.get(0).name + ".windows order by 1 limit 20'");
        }
        return steps;
    }
}
