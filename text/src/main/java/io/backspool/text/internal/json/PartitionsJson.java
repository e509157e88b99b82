package io.backspool.text.internal.json;

import com.fasterxml.jackson.core.JsonGenerator;
import io.backspool.internal.log.RemoteRange;
import io.backspool.internal.log.RemoteShare;
import io.backspool.model.Note;
import io.backspool.model.PartitionSummary;
import io.backspool.text.internal.TopicTotals;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;

/** Writes partitions' summaries as one JSON array. */
public final class PartitionsJson {
    private PartitionsJson() {}

    /** Writes the array and a line end, and flushes. */
    public static void write(List<PartitionSummary> partitions, OutputStream out) throws IOException {
        try (JsonGenerator json = JsonGenerators.to(out).useDefaultPrettyPrinter()) {
            json.writeStartArray();
            for (PartitionSummary partition : partitions) {
                write(partition, json);
            }
            json.writeEndArray();
            json.writeRaw('\n');
        }
    }

    /** The same, with an object for each topic. */
    public static void writeTopics(List<TopicTotals> topics, OutputStream out) throws IOException {
        try (JsonGenerator json = JsonGenerators.to(out).useDefaultPrettyPrinter()) {
            json.writeStartArray();
            for (TopicTotals topic : topics) {
                json.writeStartObject();
                writeFields(topic, json);
                json.writeEndObject();
            }
            json.writeEndArray();
            json.writeRaw('\n');
        }
    }

    /** Writes the fields of a topic's object. */
    public static void writeFields(TopicTotals topic, JsonGenerator json) throws IOException {
        json.writeStringField("topic", topic.topic());
        json.writeNumberField("partitions", topic.partitions());
        json.writeNumberField("generations", topic.generations());
        writeOptional("earliest_ts", millis(topic.earliest()), json);
        writeOptional("latest_ts", millis(topic.latest()), json);
        json.writeNumberField("records", topic.records());
        json.writeNumberField("bytes", topic.bytes());
        json.writeNumberField("segments", topic.segments());
        json.writeNumberField("gaps", topic.gaps());
        json.writeNumberField("remote_only_offsets", topic.remoteOnlyOffsets());
    }

    private static void write(PartitionSummary partition, JsonGenerator json) throws IOException {
        json.writeStartObject();
        json.writeStringField("store", partition.store().toString());
        json.writeStringField("topic", partition.topic());
        json.writeNumberField("partition", partition.partition());
        json.writeNumberField("generation", partition.generation());
        writeOptional("first_offset", partition.firstOffset(), json);
        writeOptional("last_offset", partition.lastOffset(), json);
        writeOptional("earliest_ts", millis(partition.earliest()), json);
        writeOptional("latest_ts", millis(partition.latest()), json);
        json.writeNumberField("records", partition.records());
        json.writeNumberField("bytes", partition.bytes());
        json.writeNumberField("segments", partition.segments());
        json.writeArrayFieldStart("notes");
        for (Note note : partition.notes()) {
            json.writeStartObject();
            json.writeStringField("kind", note.kind().name().toLowerCase(Locale.ROOT));
            json.writeNumberField("first_offset", note.firstOffset());
            json.writeNumberField("last_offset", note.lastOffset());
            json.writeEndObject();
        }
        json.writeEndArray();
        RemoteShare remote = RemoteShare.of(partition);
        json.writeArrayFieldStart("remote_only");
        for (RemoteRange range : remote.lacking()) {
            json.writeStartObject();
            json.writeStringField("url", remote.url());
            json.writeNumberField("first_offset", range.from());
            json.writeNumberField("last_offset", range.to() - 1);
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeEndObject();
    }

    /** A time as epoch milliseconds. */
    public static OptionalLong millis(Optional<Instant> time) {
        return time.stream().mapToLong(Instant::toEpochMilli).findAny();
    }

    /** Writes a field that is null if the number is absent. */
    public static void writeOptional(String name, OptionalLong number, JsonGenerator json) throws IOException {
        if (number.isPresent()) {
            json.writeNumberField(name, number.getAsLong());
        } else {
            json.writeNullField(name);
        }
    }
}
