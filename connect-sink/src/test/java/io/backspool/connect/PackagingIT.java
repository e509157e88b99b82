package io.backspool.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

class PackagingIT {
    @Test
    void pluginHoldsTheStoreAndItsCodecsButNothingThatTheWorkerSupplies() throws IOException {
        assertThat(pluginJars())
                .map(jar -> jar.replaceFirst("-\\d.*\\.jar", ""))
                .containsExactlyInAnyOrder(
                        "connect-sink", "segment-store", "spi", "zstd-jni", "lz4-java", "snappy-java");
    }

    @Test
    void zipHoldsTheSameJarsAndAManifestWithTheVersion() throws IOException {
        String version = new BackspoolSinkConnector().version();
        String root = "backspool-connect-sink-" + version;
        try (ZipFile zip = new ZipFile("target/" + root + ".zip")) {
            assertThat(zip.stream().map(ZipEntry::getName).filter(name -> name.endsWith(".jar")))
                    .containsExactlyInAnyOrderElementsOf(pluginJars().stream()
                            .map(jar -> root + "/lib/" + jar)
                            .toList());
            assertThat(zip.getInputStream(zip.getEntry(root + "/manifest.json")))
                    .asString(UTF_8)
                    .contains('"' + version + '"');
        }
    }

    private static List<String> pluginJars() throws IOException {
        try (Stream<Path> jars = Files.list(Path.of("target/plugin/backspool"))) {
            return jars.map(jar -> jar.getFileName().toString()).toList();
        }
    }
}
