package io.backspool;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * A reader that {@code bin/fuzz} feeds through the subclass's static {@code fuzzerTestOneInput}. As a test it runs
 * without Jazzer, whose agent would instrument the classes of every other test in the JVM.
 */
public abstract class FuzzTarget {
    private static final int MUTANTS = Boolean.getBoolean("backspool.full") ? 20_000 : 150;

    private final String name;

    protected FuzzTarget(String name) {
        this.name = name;
    }

    /** Valid inputs to start from. */
    protected abstract List<byte[]> seeds() throws IOException;

    /** Returns whether the reader found no fault with the input, and throws if it misbehaved. */
    protected abstract boolean accepts(byte[] input) throws IOException;

    @Test
    void seedsAreAccepted() throws IOException {
        Path corpus = Files.createDirectories(Path.of("target/fuzz", name));
        List<byte[]> seeds = seeds();
        for (int i = 0; i < seeds.size(); i++) {
            assertThat(accepts(seeds.get(i))).as("seed %d", i).isTrue();
            Files.write(corpus.resolve("seed-" + i), seeds.get(i));
        }
    }

    @Test
    void mutantsAndPastFindingsAreReadOrRefused() throws IOException {
        List<byte[]> inputs = findings();
        Random random = new Random(1);
        for (byte[] seed : seeds()) {
            for (int i = 0; i < MUTANTS; i++) {
                byte[] mutant = Arrays.copyOf(seed, i % 10 == 0 ? 1 + random.nextInt(seed.length) : seed.length);
                mutant[random.nextInt(mutant.length)] = (byte) random.nextInt();
                inputs.add(mutant);
            }
        }
        int refused = 0;
        for (byte[] input : inputs) {
            try {
                refused += accepts(input) ? 0 : 1;
            } catch (IOException | RuntimeException | AssertionError e) {
                throw new AssertionError("The input was " + HexFormat.of().formatHex(input), e);
            }
        }
        assertThat(refused).isBetween(1, inputs.size() - 1);
    }

    private List<byte[]> findings() throws IOException {
        List<byte[]> findings = new ArrayList<>();
        Path directory = Path.of("src/test/resources/fuzz", name);
        if (Files.isDirectory(directory)) {
            try (Stream<Path> files = Files.list(directory)) {
                for (Path file : files.sorted().toList()) {
                    findings.add(Files.readAllBytes(file));
                }
            }
        }
        return findings;
    }
}
