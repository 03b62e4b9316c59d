package dev.tidemark.erasure;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Capture;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import dev.tidemark.ingest.capture.Capturer;
import dev.tidemark.model.PipelineVersion;
import dev.tidemark.plan.Definition;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.store.Database;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.capture.ErasedRows;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.Erasures;
import dev.tidemark.store.catalog.RunNames;
import dev.tidemark.store.erasure.CatalogErasure;
import dev.tidemark.store.erasure.PersonalInput;
import dev.tidemark.store.erasure.QuarantineErasure;
import dev.tidemark.store.erasure.RowSelection;
import dev.tidemark.store.erasure.Subjects;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Begins the erasure of some subjects. It does all that needs their values, because those are not stored. */
final class SubjectErasure {
    private static final int EXAMPLES = 3;

    private final Database database;
    private final Consumer<String> warnings;
    private final List<PersonalInput> all;
    private final List<PersonalInput> inputs;
    private final Map<String, Set<String>> values = new LinkedHashMap<>();

    /** By input, the subjects that its capture's source has, or may have. */
    private final Map<String, Set<String>> inSources = new HashMap<>();

    SubjectErasure(Database database, Map<String, Set<String>> named, Consumer<String> warnings) {
        this.database = database;
        this.warnings = warnings;
        all = database.call(PersonalInput::all);
        named.forEach((column, ofColumn) -> values.put(column, normalized(column, ofColumn)));
        inputs = all.stream()
                .filter(stored -> values.containsKey(stored.personal().subject()))
                .toList();
    }

    private Set<String> normalized(String column, Set<String> given) {
        List<Column> subjects =
                all.stream().flatMap(stored -> stored.subject().stream()).toList();
        List<Type> types = subjects.stream()
                .filter(subject -> subject.name().equals(column))
                .map(Column::type)
                .toList();
        if (types.isEmpty()) {
            throw TidemarkException.input("No stream or dimension has the subject " + Words.quote(column) + ". "
                    + (subjects.isEmpty()
                            ? "Declare it, as in 'personal: {subject: user_id, columns: [email]}', and apply the definition."
                            : Words.suggest(
                                    column,
                                    subjects.stream()
                                            .map(Column::name)
                                            .distinct()
                                            .toList())));
        }
        return types.contains(Type.TEXT)
                ? given
                : given.stream()
                        .map(value -> Subjects.asInteger(value)
                                .map(String::valueOf)
                                .orElseThrow(() -> TidemarkException.input("The subject " + column
                                        + " is an integer, and " + Words.quote(value) + " is not.")))
                        .collect(Collectors.toSet());
    }

    private Set<String> valuesOf(PersonalInput stored) {
        return requireNonNull(values.get(stored.personal().subject()));
    }

    /** Asks the sources of captures whether they still have the subjects. */
    void askSources(Map<String, String> environment) {
        Set<String> current = database.call(
                transaction -> new Definitions(transaction).current().inputs().keySet());
        for (PersonalInput stored : inputs) {
            Capture capture = stored.input().capture();
            if (capture == null || !current.contains(stored.name())) {
                continue;
            }
            String source = "the " + Words.printable(capture.label()) + ", which " + stored.name() + " captures,";
            Set<String> found = valuesOf(stored);
            try {
                found = new Capturer(database, environment)
                        .findSubjects(stored.input(), stored.subject().orElseThrow(), found);
                if (!found.isEmpty()) {
                    warnings.accept(source + " still has "
                            + describe(stored.personal().subject(), found)
                            + ". Remove that there too, and then run 'tidemark capture " + stored.name() + " --full'.");
                }
            } catch (TidemarkException failure) {
                warnings.accept(source + " may still have the subjects. " + failure.getMessage());
            }
            inSources.put(stored.name(), found);
        }
    }

    private static String describe(@Nullable String column, Set<String> subjects) {
        return column + " "
                + subjects.stream().sorted().limit(EXAMPLES).map(Words::quote).collect(joining(", "))
                + (subjects.size() > EXAMPLES ? " and " + Words.number(subjects.size() - EXAMPLES) + " more" : "");
    }

    /** Records the erasure and its rows, and empties the quarantined rows and names of files. Returns its id. */
    int begin(Transaction transaction, String traceId, @Nullable String reason) {
        int id = new Erasures(transaction)
                .addOfSubjects(
                        traceId,
                        values.keySet(),
                        values.values().stream().mapToLong(Set::size).sum());
        Subjects subjects = new Subjects(transaction, values);
        QuarantineErasure quarantine = new QuarantineErasure(transaction, id);
        Set<String> telling = values.values().stream()
                .flatMap(Set::stream)
                .filter(Mentions::isTelling)
                .collect(Collectors.toCollection(HashSet::new));
        Set<String> exclusive = new HashSet<>();
        Map<String, Set<String>> unknown = new LinkedHashMap<>();
        values.forEach((column, named) -> unknown.put(column, new HashSet<>(named)));
        for (PersonalInput stored : inputs) {
            new RowSelection(transaction, id).ofSubjects(stored, subjects);
            Set<String> present = subjects.storedIn(stored);
            requireNonNull(unknown.get(stored.personal().subject())).removeAll(present);
            present.retainAll(inSources.getOrDefault(stored.name(), Set.of()));
            ErasedRows.suppress(transaction, stored.input(), id, present);
            if (quarantine.hasRows() || reason != null) {
                exclusive.addAll(subjects.exclusiveValues(stored, Mentions.SHORTEST_TELLING));
            }
        }
        unknown.values().removeIf(Set::isEmpty);
        unknown.forEach((column, absent) -> warnings.accept("no stored row has " + describe(column, absent) + "."));
        telling.addAll(exclusive);
        Mentions mentions = new Mentions(telling);
        new Erasures(transaction)
                .countQuarantined(id, quarantine.emptyIf(new QuarantinedMentions(mentions, exclusive, all, values)));
        new CatalogErasure(transaction, id).censor(mentions::censor);
        if (reason != null) {
            new Erasures(transaction)
                    .giveReason(
                            id,
                            new Mentions(values.values().stream()
                                            .flatMap(Set::stream)
                                            .toList())
                                    .censor(mentions.censor(reason)));
        }
        checkDefinitions(transaction, id, mentions);
        return id;
    }

    private void checkDefinitions(Transaction transaction, int id, Mentions mentions) {
        Definitions definitions = new Definitions(transaction);
        Stream.concat(
                        Reach.of(transaction, id).kept().values().stream().map(PipelineVersion::pipeline),
                        definitions.current().pipelines().values().stream())
                .forEach(pipeline -> pipeline.clocks().forEach(clock -> refuseNamedSource(pipeline, clock)));
        if (new RunNames(transaction).all().stream().anyMatch(mentions::areIn)) {
            warnings.accept(
                    "a label or a close has a subject in its name, and keeps it. Remove a label with 'tidemark label --remove'.");
        }
        if (definitions.all().stream().map(Definition::source).anyMatch(mentions::areIn)) {
            warnings.accept(
                    "a stored definition mentions a subject, and an erasure changes no definition. A rule that names the subject does not match its pseudonym.");
        }
    }

    /**
     * Under a pseudonym, a source would lose its clock offset, and the watermark would wait for its old name for ever.
     */
    private void refuseNamedSource(Pipeline pipeline, Pipeline.Clock clock) {
        Column source = clock.stream().source();
        inputs.stream()
                .filter(stored -> source != null
                        && stored.name().equals(clock.stream().name())
                        && source.name().equals(stored.personal().subject()))
                .flatMap(stored -> Stream.concat(clock.stream().sources().stream(), clock.offsets().keySet().stream())
                        .filter(valuesOf(stored)::contains))
                .findFirst()
                .ifPresent(name -> {
                    throw TidemarkException.input(pipeline.name() + " names " + Words.quote(name)
                            + " under 'sources' or 'clock_offsets', so a pseudonym would change its times."
                            + " Take the name out, apply and run, and prune the runs that had it.");
                });
    }

    /** Warns of the subjects' rows that producers stored while the erasure was under way. */
    void warnOfNewRows() {
        database.run(transaction -> {
            Subjects subjects = new Subjects(transaction, values);
            for (PersonalInput stored : inputs) {
                Set<String> back = subjects.foundIn(stored);
                if (!back.isEmpty()) {
                    warnings.accept(stored.name() + " has gained new rows of "
                            + describe(stored.personal().subject(), back)
                            + " meanwhile. Stop their producer, and erase again.");
                }
            }
        });
    }
}
