package io.backspool.spi.testkit;

import io.backspool.spi.Settings;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/** Settings from a map, which remember the names that were asked for. */
final class MapSettings implements Settings {
    private final Map<String, String> values;
    private final Set<String> asked = new TreeSet<>();

    MapSettings(Map<String, String> values) {
        this.values = Map.copyOf(values);
    }

    Set<String> asked() {
        return asked;
    }

    @Override
    public Optional<String> get(String name) {
        asked.add(name);
        return Optional.ofNullable(values.get(name)).map(String::strip);
    }

    @Override
    public long getLong(String name, long fallback, long min, long max) {
        return number(name, Long::valueOf, min, max).orElse(fallback);
    }

    @Override
    public double getDouble(String name, double fallback, double min, double max) {
        return number(name, Double::valueOf, min, max).orElse(fallback);
    }

    private <N extends Comparable<N>> Optional<N> number(String name, Function<String, N> parser, N min, N max) {
        String rule = name + " must be a number from " + min + " to " + max;
        Optional<N> number;
        try {
            number = get(name).map(parser);
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException(rule, e);
        }
        if (number.filter(n -> n.compareTo(min) < 0 || n.compareTo(max) > 0).isPresent()) {
            throw new IllegalArgumentException(rule);
        }
        return number;
    }
}
