package io.backspool.cli.internal;

import static io.backspool.text.internal.json.PartitionsJson.millis;
import static io.backspool.text.internal.json.PartitionsJson.writeOptional;

import com.fasterxml.jackson.core.JsonGenerator;
import io.backspool.clusterstate.internal.status.Status;
import io.backspool.clusterstate.internal.status.StatusFinding;
import io.backspool.text.internal.HumanFormat;
import io.backspool.text.internal.json.JsonGenerators;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What {@code backspool status} prints, as text and as JSON. */
final class StatusReport {
    private static final int MAX_LEFT_OUT = 10;

    private StatusReport() {}

    static String name(StatusFinding.Kind kind) {
        return kind.name().toLowerCase(Locale.ROOT);
    }

    static List<String> lines(Status status) {
        List<String> lines = new ArrayList<>();
        lines.add(
                status.isOk()
                        ? "OK: the archive is current and complete."
                        : "NOT OK: " + HumanFormat.count(status.reasons().size(), "reason") + ".");
        status.reasons().forEach(reason -> lines.add("  " + name(reason.kind()) + ": " + reason.message()));
        status.warnings().forEach(warning -> lines.add("Warning: " + warning.message()));
        if (!status.partitions().isEmpty()) {
            long topics = status.partitions().stream()
                    .map(Status.Partition::topic)
                    .distinct()
                    .count();
            lines.add("Checked " + HumanFormat.count(status.partitions().size(), "partition") + " of "
                    + HumanFormat.count(topics, "topic") + ". "
                    + lag(status)
                            .map(lag -> lag.isZero() ? "No lag." : "The lag is " + HumanFormat.duration(lag) + ".")
                            .orElse("The lag is unknown."));
        } else if (status.isOk()) {
            lines.add("There was no topic to check.");
        }
        addUploads(status.uploads(), lines);
        snapshotAge(status).ifPresent(age -> lines.add("Last snapshot: " + HumanFormat.duration(age) + " ago."));
        List<String> leftOut = status.leftOut();
        if (!leftOut.isEmpty()) {
            lines.add("Not checked: " + String.join(", ", leftOut.subList(0, Math.min(leftOut.size(), MAX_LEFT_OUT)))
                    + (leftOut.size() > MAX_LEFT_OUT ? " and " + (leftOut.size() - MAX_LEFT_OUT) + " more." : "."));
        }
        return lines.stream().map(Terminal::printable).toList();
    }

    /** A line for each store and bucket, and one for each partition that is behind. */
    private static void addUploads(List<Status.Upload> uploads, List<String> lines) {
        uploads.stream()
                .collect(Collectors.groupingBy(
                        upload -> "Upload of " + upload.copy().store() + " to " + upload.url(),
                        TreeMap::new,
                        Collectors.toList()))
                .forEach((title, all) -> {
                    List<Status.Upload> behind = all.stream()
                            .filter(upload -> !upload.lag().isZero())
                            .toList();
                    lines.add(title
                            + (behind.isEmpty()
                                    ? ": no lag."
                                    : ": the lag is "
                                            + HumanFormat.duration(
                                                    uploadLag(behind).orElseThrow()) + "."));
                    behind.forEach(upload -> lines.add("  "
                            + HumanFormat.partition(
                                    upload.copy().topic(),
                                    upload.copy().partition(),
                                    upload.copy().generation())
                            + ": " + HumanFormat.duration(upload.lag()) + ", "
                            + HumanFormat.count(upload.end() - upload.uploadedEnd(), "offset") + " from "
                            + upload.uploadedEnd() + " on" + (upload.setAside() ? ", set aside." : ".")));
                });
    }

    private static Optional<Duration> uploadLag(List<Status.Upload> uploads) {
        return uploads.stream().map(Status.Upload::lag).max(Comparator.naturalOrder());
    }

    private static Optional<Duration> lag(Status status) {
        if (status.partitions().stream().anyMatch(partition -> partition.lag().isEmpty())) {
            return Optional.empty();
        }
        return status.partitions().stream()
                .flatMap(partition -> partition.lag().stream())
                .max(Comparator.naturalOrder());
    }

    private static Optional<Duration> snapshotAge(Status status) {
        return status.lastSnapshot()
                .map(taken -> taken.isAfter(status.time()) ? Duration.ZERO : Duration.between(taken, status.time()));
    }

    static void writeJson(Status status, OutputStream out) throws IOException {
        try (JsonGenerator json = JsonGenerators.to(out).useDefaultPrettyPrinter()) {
            json.writeStartObject();
            json.writeBooleanField("ok", status.isOk());
            json.writeNumberField("ts", status.time().toEpochMilli());
            json.writeStringField("cluster_id", status.clusterId().orElse(null));
            writeDuration("lag_ms", lag(status), json);
            writeDuration("upload_lag_ms", uploadLag(status.uploads()), json);
            writeOptional("snapshot_ts", millis(status.lastSnapshot()), json);
            writeDuration("snapshot_age_ms", snapshotAge(status), json);
            writeFindings("reasons", status.reasons(), json);
            writeFindings("warnings", status.warnings(), json);
            json.writeArrayFieldStart("partitions");
            for (Status.Partition partition : status.partitions()) {
                json.writeStartObject();
                json.writeStringField("topic", partition.topic());
                json.writeNumberField("partition", partition.partition());
                json.writeNumberField("archive_end_offset", partition.archiveEnd());
                json.writeNumberField("last_stable_offset", partition.lastStableOffset());
                writeDuration("lag_ms", partition.lag(), json);
                json.writeEndObject();
            }
            json.writeEndArray();
            writeUploads(status.uploads(), json);
            json.writeArrayFieldStart("not_checked");
            for (String topic : status.leftOut()) {
                json.writeString(topic);
            }
            json.writeEndArray();
            json.writeEndObject();
            json.writeRaw('\n');
        }
    }

    private static void writeUploads(List<Status.Upload> uploads, JsonGenerator json) throws IOException {
        json.writeArrayFieldStart("uploads");
        for (Status.Upload upload : uploads) {
            json.writeStartObject();
            json.writeStringField("store", upload.copy().store().toString());
            json.writeStringField("topic", upload.copy().topic());
            json.writeNumberField("partition", upload.copy().partition());
            json.writeNumberField("generation", upload.copy().generation());
            json.writeStringField("url", upload.url());
            json.writeNumberField("uploaded_end_offset", upload.uploadedEnd());
            json.writeNumberField("store_end_offset", upload.end());
            json.writeNumberField("lag_ms", upload.lag().toMillis());
            json.writeBooleanField("set_aside", upload.setAside());
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private static void writeDuration(String name, Optional<Duration> length, JsonGenerator json) throws IOException {
        writeOptional(name, length.stream().mapToLong(Duration::toMillis).findAny(), json);
    }

    private static void writeFindings(String name, List<StatusFinding> findings, JsonGenerator json)
            throws IOException {
        json.writeArrayFieldStart(name);
        for (StatusFinding finding : findings) {
            json.writeStartObject();
            json.writeStringField("kind", name(finding.kind()));
            json.writeStringField("topic", finding.topic().orElse(null));
            writeOptional(
                    "partition", finding.partition().stream().asLongStream().findAny(), json);
            json.writeStringField("message", finding.message());
            json.writeEndObject();
        }
        json.writeEndArray();
    }
}
