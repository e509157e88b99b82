package io.backspool.clusterstate.internal.history;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.backspool.clusterstate.internal.TopicState;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Encodes a poll as JSON records: the changes that turn one {@link WriterState} into another. */
public final class PollEncoder {
    static final int VERSION = 1;
    static final JsonFactory JSON = new JsonFactory();

    /** A record ends once it has passed this size. */
    private static final int RECORD_BYTES = 128 << 10;

    private final List<byte[]> records = new ArrayList<>();
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private JsonGenerator json;

    /** Whether a change is open, with its array of rows. */
    private boolean inRows;

    private PollEncoder() throws IOException {
        json = startRecord();
    }

    /** The records that hold a whole state. */
    public static List<byte[]> full(WriterState state) throws IOException {
        return new PollEncoder().encode(WriterState.EMPTY, state, true);
    }

    /** The records that lead from one state to another. If only the time differs, that is one small record. */
    public static List<byte[]> changes(WriterState from, WriterState to) throws IOException {
        return new PollEncoder().encode(from, to, false);
    }

    private List<byte[]> encode(WriterState from, WriterState to, boolean full) throws IOException {
        json.writeBooleanField("full", full);
        json.writeNumberField("time", to.time);
        json.writeStringField("writer", to.writer);
        texts("connectorGroups", to.connectorGroups);
        texts("problems", to.problems);
        json.writeArrayFieldStart("changes");
        for (String name : union(from.topics.keySet(), to.topics.keySet())) {
            KnownTopic topic = to.topics.get(name);
            if (topic == null) {
                startChange(name);
                json.writeBooleanField("removed", true);
                json.writeEndObject();
            } else {
                topic(name, from.topics.get(name), topic);
            }
        }
        endRecord(true);
        return records;
    }

    private void topic(String name, @Nullable KnownTopic before, KnownTopic topic) throws IOException {
        KnownTopic old =
                before != null && before.is(topic.clusterId(), topic.state().id()) ? before : null;
        if (old == null || !hasSameDescription(old, topic)) {
            description(name, topic);
        }
        offsets(
                name,
                old == null ? List.of() : old.state().partitions(),
                topic.state().partitions());
        Map<String, GroupOffsets> oldGroups = old == null ? Map.of() : old.groups();
        for (String group : union(oldGroups.keySet(), topic.groups().keySet())) {
            commits(
                    name,
                    group,
                    oldGroups.getOrDefault(group, GroupOffsets.EMPTY),
                    topic.groups().getOrDefault(group, GroupOffsets.EMPTY));
        }
    }

    private static boolean hasSameDescription(KnownTopic one, KnownTopic other) {
        return one.readAt().equals(other.readAt())
                && one.state().replicationFactor() == other.state().replicationFactor()
                && one.state().partitions().size() == other.state().partitions().size()
                && one.state().config().equals(other.state().config());
    }

    private void description(String name, KnownTopic topic) throws IOException {
        startChange(name);
        json.writeStringField("cluster", topic.clusterId());
        json.writeStringField("id", topic.state().id());
        json.writeNumberField("partitions", topic.state().partitions().size());
        json.writeNumberField("replicationFactor", topic.state().replicationFactor());
        json.writeObjectFieldStart("config");
        for (Map.Entry<String, String> setting : new TreeMap<>(topic.state().config()).entrySet()) {
            json.writeStringField(setting.getKey(), setting.getValue());
        }
        json.writeEndObject();
        time("offsetsAt", topic.readAt().offsets());
        time("configAt", topic.readAt().config());
        time("groupsAt", topic.readAt().groups());
        json.writeEndObject();
    }

    private void offsets(String name, List<TopicState.Offsets> old, List<TopicState.Offsets> all) throws IOException {
        for (int partition = 0; partition < all.size(); partition++) {
            TopicState.Offsets offsets = all.get(partition);
            if (partition >= old.size() || !offsets.equals(old.get(partition))) {
                if (!inRows || isFull()) {
                    startChange(name);
                    startRows("offsets");
                }
                long[] row = {
                    partition, offsets.start(), offsets.recordsEnd(), offsets.lastStable(), offsets.highWatermark()
                };
                json.writeArray(row, 0, offsets.highWatermark() == offsets.lastStable() ? 4 : 5);
            }
        }
        endRows();
    }

    private void commits(String name, String group, GroupOffsets old, GroupOffsets commits) throws IOException {
        if (old.readAt() != commits.readAt()) {
            startCommits(name, group, commits);
        }
        for (int partition = 0; partition < Math.max(old.size(), commits.size()); partition++) {
            String metadata = commits.metadata(partition);
            if (old.offset(partition) != commits.offset(partition)
                    || !old.metadata(partition).equals(metadata)) {
                if (!inRows || isFull()) {
                    startCommits(name, group, commits);
                }
                json.writeStartArray();
                json.writeNumber(partition);
                json.writeNumber(commits.offset(partition));
                if (!metadata.isEmpty()) {
                    json.writeString(metadata);
                }
                json.writeEndArray();
            }
        }
        endRows();
    }

    private void startCommits(String name, String group, GroupOffsets commits) throws IOException {
        startChange(name);
        json.writeStringField("group", group);
        time("commitsAt", commits.readAt());
        startRows("commits");
    }

    private void startChange(String topic) throws IOException {
        endRows();
        if (isFull()) {
            endRecord(false);
            json = startRecord();
            json.writeArrayFieldStart("changes");
        }
        json.writeStartObject();
        json.writeStringField("topic", topic);
    }

    private void startRows(String field) throws IOException {
        json.writeArrayFieldStart(field);
        inRows = true;
    }

    private void endRows() throws IOException {
        if (inRows) {
            json.writeEndArray();
            json.writeEndObject();
            inRows = false;
        }
    }

    private boolean isFull() {
        return bytes.size() + json.getOutputBuffered() >= RECORD_BYTES;
    }

    private JsonGenerator startRecord() throws IOException {
        JsonGenerator record = JSON.createGenerator(bytes);
        record.writeStartObject();
        record.writeNumberField("version", VERSION);
        record.writeNumberField("part", records.size());
        return record;
    }

    private void endRecord(boolean last) throws IOException {
        json.writeEndArray();
        json.writeBooleanField("last", last);
        json.writeEndObject();
        json.close();
        records.add(bytes.toByteArray());
        bytes.reset();
    }

    private void time(String field, long time) throws IOException {
        if (time == ReadTimes.NEVER) {
            json.writeNullField(field);
        } else if (time != ReadTimes.NOW) {
            json.writeNumberField(field, time);
        }
    }

    private void texts(String field, List<String> texts) throws IOException {
        if (!texts.isEmpty()) {
            json.writeFieldName(field);
            json.writeArray(texts.toArray(String[]::new), 0, texts.size());
        }
    }

    private static Set<String> union(Set<String> one, Set<String> other) {
        Set<String> all = new TreeSet<>(one);
        all.addAll(other);
        return all;
    }
}
