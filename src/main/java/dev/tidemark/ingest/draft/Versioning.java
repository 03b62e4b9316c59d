package dev.tidemark.ingest.draft;

import dev.tidemark.definition.Type;
import java.util.Currency;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a sample's rows say when they hold, judged by the names of its columns.
 *
 * @param operation the column in which a log of changes says whether a row was inserted, updated or deleted
 * @param version a column that may order the rows of one key and start
 */
record Versioning(
        Kind kind,
        @Nullable Profile start,
        @Nullable Profile end,
        @Nullable Profile operation,
        @Nullable Profile version) {
    static final Pattern INSERT = Pattern.compile("(?i)[cir]|insert|create|read|snapshot|bootstrap-insert");
    static final Pattern DELETE = Pattern.compile("(?i)d|delete");
    private static final Pattern UPDATE = Pattern.compile("(?i)u|update|upsert|update_p(re|ost)image");
    static final Pattern TRUNCATE = Pattern.compile("(?i)t|truncate");

    enum Kind {
        /** Nothing says when a row holds: the rows are events, or the current state. */
        NONE,
        /** Each row has a start, and perhaps an end. */
        HISTORY,
        /** Each row has a start and an end, but so has a trip. */
        MAYBE_HISTORY,
        /** Each row is a change, at the time of its commit. */
        LOG,
        /** Each time has a full list of the keys. */
        SNAPSHOTS
    }

    static final Versioning NONE = new Versioning(Kind.NONE, null, null, null, null);

    static Versioning of(String table, Sample sample, boolean asDimension) {
        Profile version = Vocabulary.VERSION
                .find(sample.columns().stream()
                        .filter(column -> column.type().isNumber()
                                && column.values() > 0
                                && !(sample.isEnvelope() && sample.isPayload(column))))
                .orElse(null);
        List<Profile> times = sample.times()
                .filter(column -> 2 * column.values() >= sample.rows())
                .toList();
        Optional<Profile> committed = Vocabulary.COMMITTED.find(times.stream());
        Optional<Profile> updated = Vocabulary.UPDATED.find(times.stream());
        Optional<Profile> start = Vocabulary.START
                .find(sample.times())
                .filter(time -> asDimension
                        || !Vocabulary.EVENTS.has(table)
                        || time.name().matches("(dbt_)?(valid|effective)_.*"));
        Optional<Profile> end = Vocabulary.END.find(sample.times()).or(() -> Vocabulary.MAYBE_END.find(sample.times()));
        Optional<Profile> operation = sample.columns().stream()
                .filter(column -> isOperation(column, sample))
                .findFirst();
        if (start.isPresent() && (operation.isEmpty() || (end.isPresent() && committed.isEmpty()))) {
            return new Versioning(Kind.HISTORY, start.get(), end.orElse(null), null, version);
        }
        Optional<Profile> changed = committed
                .or(() -> start)
                .or(() -> updated)
                .or(() -> Vocabulary.EVENT_TIME.find(times.stream()))
                .or(() -> times.stream()
                        .filter(time -> time.name().matches(".*_(timestamp|ts)"))
                        .findFirst());
        if (operation.isPresent()) {
            return new Versioning(Kind.LOG, changed.orElse(null), null, operation.get(), version);
        }
        boolean hasOnlyEdits = times.stream()
                .allMatch(time -> Vocabulary.UPDATED.has(time.name())
                        || Vocabulary.CREATED.has(time.name())
                        || Vocabulary.DELETED_AT.has(time.name()));
        if (changed.isPresent()
                && ((committed.isPresent()
                                && Vocabulary.DELETED_AT.find(sample.times()).isPresent())
                        || (Vocabulary.HISTORY.has(table)
                                && (asDimension || (hasOnlyEdits && !Vocabulary.EVENTS.has(table)))))) {
            return new Versioning(Kind.LOG, changed.get(), null, null, version);
        }
        Optional<Profile> maybeStart = Vocabulary.MAYBE_START.find(times.stream());
        if (maybeStart.isPresent() && end.isPresent()) {
            boolean isSure = asDimension
                    || Vocabulary.HISTORY.has(table)
                    || Vocabulary.CURRENT.find(sample.columns().stream()).isPresent();
            return new Versioning(
                    isSure ? Kind.HISTORY : Kind.MAYBE_HISTORY, maybeStart.get(), end.get(), null, version);
        }
        Optional<Profile> taken = Vocabulary.SNAPSHOT
                .find(times.stream().filter(time -> time.distinct() > 1 || times.size() == 1))
                .or(() -> Vocabulary.PARTITION
                        .find(times.stream())
                        .filter(any -> asDimension || Vocabulary.THINGS.has(table)));
        if (taken.isPresent() && (asDimension || !Vocabulary.EVENTS.has(table))) {
            return new Versioning(Kind.SNAPSHOTS, taken.get(), null, null, null);
        }
        return isReferenceSeries(table, sample, asDimension)
                ? new Versioning(Kind.HISTORY, times.get(0), null, null, null)
                : NONE;
    }

    private static boolean isOperation(Profile column, Sample sample) {
        boolean isNamed = Vocabulary.OPERATION.has(column.name())
                || (column.name().equals("type")
                        && sample.columns().stream()
                                .anyMatch(other -> other.name().equals("table")));
        return isNamed
                && column.values() > 0
                && column.words().stream()
                        .allMatch(word -> Stream.of(INSERT, UPDATE, DELETE, TRUNCATE)
                                .anyMatch(kind -> kind.matcher(word).matches()));
    }

    /** Whether it has one date, and then values such as the rates of that day. */
    private static boolean isReferenceSeries(String table, Sample sample, boolean asDimension) {
        List<Profile> times = sample.times().toList();
        if (times.size() != 1 || times.get(0).type() != Type.DATE || !sample.isAlwaysThere(times.get(0))) {
            return false;
        }
        List<Profile> others = sample.columns().stream()
                .filter(column -> !times.contains(column) && column.values() > 0)
                .toList();
        Set<String> currencies = Currency.getAvailableCurrencies().stream()
                .map(Currency::getCurrencyCode)
                .collect(Collectors.toSet());
        boolean areNumbers =
                others.stream().allMatch(column -> column.type().isNumber() && !Vocabulary.ID.has(column.name()));
        return (times.get(0).name().matches("date|day")
                        && !Vocabulary.EVENTS.has(table)
                        && Vocabulary.REFERENCE_SERIES.has(table))
                || (!others.isEmpty()
                        && areNumbers
                        && (asDimension
                                || others.stream().allMatch(column -> currencies.contains(column.path.last()))));
    }

    boolean isLog() {
        return kind == Kind.LOG;
    }

    /** Whether a column only keeps the books, and says nothing about the thing itself. */
    boolean has(Profile column) {
        return Stream.of(start, end, operation, version).anyMatch(column::equals)
                || (start != null
                        && (column.name().matches("(dbt|fivetran|airbyte|ab_cdc)_.*")
                                || Stream.of(Vocabulary.CURRENT, Vocabulary.DELETED, Vocabulary.DELETED_AT)
                                        .anyMatch(role -> role.has(column.name()))));
    }
}
