package io.backspool.s3.internal;

import io.backspool.spi.Settings;
import java.util.Map;
import java.util.Optional;

record TestSettings(Map<String, String> values) implements Settings {
    @Override
    public Optional<String> get(String name) {
        return Optional.ofNullable(values.get(name));
    }

    @Override
    public long getLong(String name, long fallback, long min, long max) {
        throw new UnsupportedOperationException();
    }

    @Override
    public double getDouble(String name, double fallback, double min, double max) {
        throw new UnsupportedOperationException();
    }
}
