package io.backspool.examples.demo;

import static io.backspool.examples.demo.Narrator.count;
import static io.backspool.examples.demo.Narrator.minute;
import static io.backspool.examples.demo.Narrator.size;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.Header;
import io.backspool.model.PartitionSummary;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Shows the incident as a replay and a consumer read it, and checks both against what was sent. */
final class IncidentReport {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("HH:mm:ss.SSS", Locale.ROOT).withZone(ZoneOffset.UTC);

    private final Narrator out;

    IncidentReport(Narrator out) {
        this.out = out;
    }

    void show(Path store, String topic, List<OrderEvent> sent) throws IOException {
        Query window = Query.topics(topic).from(OrderStream.INCIDENT_STARTS).to(OrderStream.INCIDENT_ENDS);
        try (Archive archive = Archive.open(List.of(store), warning -> out.say("Warning: " + warning));
                Replay replay = archive.replay(window)) {
            List<ArchivedRecord> records = replay.stream().toList();
            check("replayed", records.stream().map(record -> record.timestamp() + text(record.value())), sent);
            List<ArchivedRecord> late =
                    records.stream().filter(IncidentReport::fromKiosk).toList();
            long timeouts = records.stream()
                    .filter(record -> text(record.value()).contains(OrderStream.TIMEOUT))
                    .count();
            long stored = archive.partitions().stream()
                    .mapToLong(PartitionSummary::bytes)
                    .sum();

            list(records, 6);
            out.say("");
            out.say(late.size() + " events of the window reached Kafka only at " + minute(OrderStream.KIOSK_RECONNECTS)
                    + ". Note their offsets:");
            list(late, 3);
            out.say("");
            out.say("Replayed " + count(records.size()) + " events, exactly those sent with a time in the window.");
            out.say(count(timeouts) + " of them are payment timeouts.");
            out.say("Read " + size(replay.bytesRead()) + " of a store of " + size(stored) + ".");
        }
    }

    void showConsumed(List<ConsumerRecord<String, String>> records, List<OrderEvent> sent) {
        check("consumed", records.stream().map(record -> record.timestamp() + record.value()), sent);
        out.say("It read " + count(records.size()) + " events, again exactly those sent, the late ones too.");
    }

    private void list(List<ArchivedRecord> records, int limit) {
        for (ArchivedRecord record : records.stream().limit(limit).toList()) {
            String time = TIME.format(Instant.ofEpochMilli(record.timestamp()));
            out.say(time + "  " + record.topic() + "-" + record.partition() + "@" + record.offset() + "  "
                    + text(record.value()));
        }
        if (records.size() > limit) {
            out.say("...");
        }
    }

    /** Each event that was read is its timestamp followed by its value. */
    private static void check(String how, Stream<String> read, List<OrderEvent> sent) {
        List<String> expected = sent.stream()
                .filter(event -> OrderStream.duringIncident(event.time()))
                .map(event -> event.time().toEpochMilli() + event.json())
                .sorted()
                .toList();
        List<String> actual = read.sorted().toList();
        if (!actual.equals(expected)) {
            throw new IllegalStateException("The " + actual.size() + " " + how + " events differ from the "
                    + expected.size() + " that were sent.");
        }
    }

    private static boolean fromKiosk(ArchivedRecord record) {
        return record.headers().contains(Header.of(OrderEvent.SOURCE_HEADER, OrderStream.KIOSK.getBytes(UTF_8)));
    }

    private static String text(byte @Nullable [] bytes) {
        return bytes == null ? "null" : new String(bytes, UTF_8);
    }
}
