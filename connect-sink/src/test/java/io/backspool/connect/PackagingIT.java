package io.backspool.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

class PackagingIT {
    private static final String VERSION = new BackspoolSinkConnector().version();
    private static final String ROOT = "backspool-connect-sink-" + VERSION;
    private static final Path ZIP = Path.of("target", ROOT + ".zip");
    private static final String AWS_SDK_JAR = ".*-2\\.59\\.\\d+\\.jar";
    private static final Pattern LINK_TO_A_FILE = Pattern.compile("]\\(([^):#]+)[)#]");

    @Test
    void pluginHoldsTheStoreAndItsCodecsButNothingThatTheWorkerSupplies() throws IOException {
        assertThat(pluginJars())
                .filteredOn(jar -> !jar.matches(AWS_SDK_JAR))
                .map(jar -> jar.replaceFirst("-\\d.*\\.jar", ""))
                .containsExactlyInAnyOrder(
                        "connect-sink",
                        "cluster-state",
                        "jackson-core",
                        "segment-store",
                        "spi",
                        "s3",
                        "httpclient5",
                        "httpcore5",
                        "httpcore5-h2",
                        "reactive-streams",
                        "zstd-jni",
                        "lz4-java",
                        "snappy-java");
    }

    @Test
    void pluginHoldsTheAwsSdkWithWebIdentityAndOneHttpClient() throws IOException {
        assertThat(pluginJars())
                .filteredOn(jar -> jar.matches(AWS_SDK_JAR))
                .map(jar -> jar.replaceFirst("-\\d.*\\.jar", ""))
                .contains("s3", "sts")
                .filteredOn(name -> name.endsWith("-client") || name.equals("bundle"))
                .containsExactly("apache5-client");
    }

    @Test
    void zipHoldsTheSameJarsAndAManifestWithTheVersion() throws IOException {
        try (ZipFile zip = new ZipFile(ZIP.toFile())) {
            assertThat(zip.stream().map(ZipEntry::getName).filter(name -> name.endsWith(".jar")))
                    .containsExactlyInAnyOrderElementsOf(pluginJars().stream()
                            .map(jar -> ROOT + "/lib/" + jar)
                            .toList());
            assertThat(zip.getInputStream(zip.getEntry(ROOT + "/manifest.json")))
                    .asString(UTF_8)
                    .contains('"' + VERSION + '"');
        }
    }

    @Test
    void zipHoldsTheExampleAndTheFilesForPrometheus() throws IOException {
        try (ZipFile zip = new ZipFile(ZIP.toFile())) {
            for (String name :
                    List.of("backspool-sink.properties", "prometheus/jmx-exporter.yml", "prometheus/alerts.yml")) {
                assertThat(zip.getInputStream(zip.getEntry(ROOT + "/etc/" + name)))
                        .hasContent(Files.readString(Path.of("src/assembly", name)));
            }
        }
    }

    @Test
    void zipHoldsEveryFileThatItsManualLinksTo() throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(ZIP);
                Stream<Path> files = Files.walk(zip.getPath(ROOT, "doc"))) {
            List<Path> pages =
                    files.filter(file -> file.toString().endsWith(".md")).toList();
            assertThat(pages).contains(zip.getPath(ROOT, "doc", "README.md"));
            for (Path page : pages) {
                assertThat(LINK_TO_A_FILE.matcher(Files.readString(page)).results())
                        .map(link -> page.resolveSibling(link.group(1)).normalize())
                        .allMatch(Files::exists);
            }
        }
    }

    private static List<String> pluginJars() throws IOException {
        try (Stream<Path> jars = Files.list(Path.of("target/plugin/backspool"))) {
            return jars.map(jar -> jar.getFileName().toString()).toList();
        }
    }
}
