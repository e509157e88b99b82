package io.backspool.clusterstate.internal.history;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.backspool.clusterstate.internal.TopicState;
import io.backspool.model.NewerFormatException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Applies the records of {@link PollEncoder}, in their order. A poll counts once its last record has come. */
final class PollDecoder {
    /** Far above what a cluster allows, and low enough that a wrong number cannot exhaust the heap. */
    private static final int MAX_PARTITIONS = 1 << 22;

    /** What changes apply to, or null until the next full snapshot. */
    private @Nullable WriterState state;

    private @Nullable Draft draft;

    PollDecoder(@Nullable WriterState state) {
        this.state = state;
    }

    /** Says that records are missing here, so that no change can be applied before the next full snapshot. */
    void skip() {
        state = null;
        draft = null;
    }

    /**
     * Takes the next record, and returns the new state if that completes a poll.
     *
     * @throws IOException if it is not such a record
     */
    @Nullable
    WriterState accept(byte[] record) throws IOException {
        Map<?, ?> fields;
        try (JsonParser json = PollEncoder.JSON.createParser(record)) {
            json.nextToken();
            fields = as(Map.class, tree(json));
        }
        long version = as(Long.class, fields.get("version"));
        if (version > PollEncoder.VERSION) {
            throw new NewerFormatException("The store's snapshots have format version " + version + ", and this"
                    + " release of Backspool reads up to version " + PollEncoder.VERSION + ". Use a newer release.");
        }
        int part = index(fields.get("part"));
        if (part == 0) {
            // This drops a poll that a crash left unfinished.
            WriterState base = as(Boolean.class, fields.get("full")) ? WriterState.EMPTY : state;
            draft = base == null ? null : new Draft(base, fields);
        }
        Draft poll = draft;
        if (poll == null || poll.parts++ != part) {
            skip();
            return null;
        }
        for (Object change : as(List.class, fields.get("changes"))) {
            poll.apply(as(Map.class, change));
        }
        if (!as(Boolean.class, fields.get("last"))) {
            return null;
        }
        state = poll.build();
        draft = null;
        return state;
    }

    private static final class Draft {
        private final Map<?, ?> header;
        private final Map<String, KnownTopic> topics;
        private final Map<String, TopicDraft> changed = new HashMap<>();
        private int parts;

        Draft(WriterState base, Map<?, ?> header) {
            this.header = header;
            topics = new TreeMap<>(base.topics);
        }

        void apply(Map<?, ?> change) throws IOException {
            String name = as(String.class, change.get("topic"));
            if (change.containsKey("removed")) {
                topics.remove(name);
                return;
            }
            if (change.containsKey("id")) {
                topics.put(name, described(topics.get(name), change));
            }
            KnownTopic known = as(KnownTopic.class, topics.get(name));
            TopicDraft topic = changed.computeIfAbsent(name, key -> new TopicDraft());
            if (change.containsKey("offsets")) {
                topic.offsets(change);
            }
            if (change.containsKey("commits")) {
                topic.commits(known, change);
            }
            if (change.containsKey("id")) {
                topic.partitions = index(change.get("partitions"));
            }
        }

        /** A topic with a new description, and its old offsets and commits unless it has been recreated. */
        private static KnownTopic described(@Nullable KnownTopic before, Map<?, ?> change) throws IOException {
            String cluster = as(String.class, change.get("cluster"));
            String id = as(String.class, change.get("id"));
            KnownTopic old = before != null && before.is(cluster, id) ? before : null;
            Map<String, String> config = new HashMap<>();
            Map<?, ?> settings = as(Map.class, change.get("config"));
            for (Map.Entry<?, ?> setting : settings.entrySet()) {
                config.put(as(String.class, setting.getKey()), as(String.class, setting.getValue()));
            }
            return new KnownTopic(
                    cluster,
                    new TopicState(
                            id,
                            index(change.get("replicationFactor")),
                            Map.copyOf(config),
                            old == null ? List.of() : old.state().partitions()),
                    new ReadTimes(time(change, "offsetsAt"), time(change, "configAt"), time(change, "groupsAt")),
                    old == null ? Map.of() : old.groups());
        }

        WriterState build() throws IOException {
            for (Map.Entry<String, TopicDraft> topic : changed.entrySet()) {
                topics.put(topic.getKey(), topic.getValue().over(as(KnownTopic.class, topics.get(topic.getKey()))));
            }
            return new WriterState(
                    as(Long.class, header.get("time")),
                    as(String.class, header.get("writer")),
                    texts(header.get("connectorGroups")),
                    texts(header.get("problems")),
                    topics);
        }
    }

    private static final class TopicDraft {
        private final Map<Integer, TopicState.Offsets> offsets = new HashMap<>();
        private final Map<String, GroupOffsets.Builder> groups = new HashMap<>();
        private int partitions = -1;

        void offsets(Map<?, ?> change) throws IOException {
            for (Object element : as(List.class, change.get("offsets"))) {
                List<?> row = as(List.class, element);
                offsets.put(
                        index(number(row, 0)),
                        new TopicState.Offsets(
                                number(row, 1), number(row, 2), number(row, 3), number(row, row.size() > 4 ? 4 : 3)));
            }
        }

        void commits(KnownTopic old, Map<?, ?> change) throws IOException {
            GroupOffsets.Builder commits = groups.computeIfAbsent(
                    as(String.class, change.get("group")),
                    group -> old.groups().getOrDefault(group, GroupOffsets.EMPTY).toBuilder());
            commits.readAt = time(change, "commitsAt");
            for (Object element : as(List.class, change.get("commits"))) {
                List<?> row = as(List.class, element);
                commits.set(index(number(row, 0)), number(row, 1), row.size() > 2 ? as(String.class, row.get(2)) : "");
            }
        }

        KnownTopic over(KnownTopic old) throws IOException {
            TopicState state = old.state();
            List<TopicState.Offsets> all = new ArrayList<>();
            for (int i = 0; i < (partitions < 0 ? state.partitions().size() : partitions); i++) {
                boolean kept = !offsets.containsKey(i) && i < state.partitions().size();
                all.add(kept ? state.partitions().get(i) : as(TopicState.Offsets.class, offsets.get(i)));
            }
            Map<String, GroupOffsets> commits = groups.isEmpty() ? old.groups() : new TreeMap<>(old.groups());
            groups.forEach((group, builder) -> {
                GroupOffsets built = builder.build();
                commits.compute(group, (key, before) -> built.size() == 0 ? null : built);
            });
            return new KnownTopic(
                    old.clusterId(),
                    new TopicState(state.id(), state.replicationFactor(), state.config(), List.copyOf(all)),
                    old.readAt(),
                    commits);
        }
    }

    /** The value at the parser's token, as maps, lists, texts, longs and booleans. */
    private static @Nullable Object tree(JsonParser json) throws IOException {
        JsonToken token = as(JsonToken.class, json.currentToken());
        if (token == JsonToken.START_OBJECT) {
            Map<String, @Nullable Object> fields = new HashMap<>();
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                json.nextToken();
                fields.put(name, tree(json));
            }
            return fields;
        }
        if (token == JsonToken.START_ARRAY) {
            List<@Nullable Object> elements = new ArrayList<>();
            while (json.nextToken() != JsonToken.END_ARRAY) {
                elements.add(tree(json));
            }
            return elements;
        }
        return switch (token) {
            case VALUE_NUMBER_INT -> json.getLongValue();
            case VALUE_TRUE, VALUE_FALSE -> json.getBooleanValue();
            case VALUE_NULL -> null;
            default -> json.getText();
        };
    }

    private static long time(Map<?, ?> change, String field) throws IOException {
        if (!change.containsKey(field)) {
            return ReadTimes.NOW;
        }
        return change.get(field) == null ? ReadTimes.NEVER : as(Long.class, change.get(field));
    }

    private static List<String> texts(@Nullable Object array) throws IOException {
        List<String> texts = new ArrayList<>();
        if (array != null) {
            for (Object text : as(List.class, array)) {
                texts.add(as(String.class, text));
            }
        }
        return List.copyOf(texts);
    }

    private static long number(List<?> row, int column) throws IOException {
        return as(Long.class, column < row.size() ? row.get(column) : null);
    }

    private static int index(@Nullable Object value) throws IOException {
        long number = as(Long.class, value);
        if (number < 0 || number > MAX_PARTITIONS) {
            throw new IOException("the number " + number + " is out of range");
        }
        return (int) number;
    }

    private static <T> T as(Class<T> type, @Nullable Object value) throws IOException {
        if (value == null || !type.isInstance(value)) {
            throw new IOException("a value is missing, or is not of the type " + type.getSimpleName());
        }
        return type.cast(value);
    }
}
