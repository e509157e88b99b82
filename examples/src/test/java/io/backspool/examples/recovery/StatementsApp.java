package io.backspool.examples.recovery;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Materialized;

/**
 * A Kafka Streams application in a process of its own. It lists each account's payments, through a repartition topic
 * and a RocksDB store, so its output shows exactly which input its state has seen.
 */
final class StatementsApp implements AutoCloseable {
    static final String ID = "statements";
    static final String OUTPUT = "account-statements";

    private final Process process;
    private final Path inputLog;

    /** Starts it. Its local state is in {@code dir/state}. */
    StatementsApp(String bootstrapServers, Path dir) throws IOException {
        inputLog = Files.createDirectories(dir).resolve("input.txt");
        ProcessBuilder command = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-Djava.io.tmpdir=" + dir,
                        StatementsApp.class.getName(),
                        bootstrapServers,
                        dir.resolve("state").toString())
                .redirectOutput(inputLog.toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        command.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        process = command.start();
    }

    /** The payments that this process has read. */
    List<String> input() throws IOException {
        return Files.readAllLines(inputLog);
    }

    /** Kills it. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    public static void main(String[] args) throws IOException {
        StreamsBuilder topology = new StreamsBuilder();
        topology.<String, String>stream(Payments.TOPIC)
                .peek((payment, account) -> System.out.println(payment))
                .map((payment, account) -> KeyValue.pair(account, payment))
                .groupByKey(Grouped.as("by-account"))
                .reduce((statement, payment) -> statement + " " + payment, Materialized.as("accounts"))
                .toStream()
                .to(OUTPUT);
        Properties settings = new Properties();
        settings.put("application.id", ID);
        settings.put("bootstrap.servers", args[0]);
        settings.put("state.dir", args[1]);
        settings.put("default.key.serde", Serdes.StringSerde.class);
        settings.put("default.value.serde", Serdes.StringSerde.class);
        settings.put("processing.guarantee", "exactly_once_v2");
        settings.put("num.stream.threads", 2);
        settings.put("commit.interval.ms", 300);
        settings.put("consumer.heartbeat.interval.ms", 500);
        new KafkaStreams(topology.build(), settings).start();
        // The input ends when the test's JVM does.
        System.in.readAllBytes();
        Runtime.getRuntime().halt(0);
    }
}
