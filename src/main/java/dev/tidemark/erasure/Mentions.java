package dev.tidemark.erasure;

import dev.tidemark.store.erasure.Subjects;
import java.util.Collection;
import java.util.Comparator;
import java.util.Set;
import java.util.stream.IntStream;

/** Finds some values in free text. A value counts only as a whole word, so {@code u7} is not in {@code u70}. */
final class Mentions {
    /** A shorter number, or personal value, occurs by chance too often to say who is meant. */
    static final int SHORTEST_TELLING = 6;

    private final Set<String> values;
    private final int[] lengths;

    Mentions(Collection<String> values) {
        this.values = Set.copyOf(values);
        lengths = values.stream()
                .map(String::length)
                .distinct()
                .sorted(Comparator.reverseOrder())
                .mapToInt(Integer::intValue)
                .toArray();
    }

    /** Whether a subject can be told from an amount or a part of a date, wherever it stands. */
    static boolean isTelling(String subject) {
        return subject.length() >= SHORTEST_TELLING
                || Subjects.asInteger(subject).isEmpty();
    }

    boolean has(String value) {
        return values.contains(value);
    }

    boolean areIn(String text) {
        return IntStream.range(0, text.length()).anyMatch(start -> lengthAt(text, start) > 0);
    }

    String censor(String text) {
        StringBuilder censored = new StringBuilder();
        for (int start = 0; start < text.length(); ) {
            int length = lengthAt(text, start);
            censored.append(length > 0 ? "[erased]" : text.charAt(start));
            start += Math.max(length, 1);
        }
        return censored.toString();
    }

    private int lengthAt(String text, int start) {
        if (isWithinWord(text, start)) {
            return 0;
        }
        for (int length : lengths) {
            int end = start + length;
            if (end <= text.length() && !isWithinWord(text, end) && values.contains(text.substring(start, end))) {
                return length;
            }
        }
        return 0;
    }

    private static boolean isWithinWord(String text, int position) {
        return position > 0
                && position < text.length()
                && Character.isLetterOrDigit(text.charAt(position - 1))
                && Character.isLetterOrDigit(text.charAt(position));
    }
}
