package io.backspool.internal.fetch;

import java.util.Optional;

/**
 * A topic as the gateway describes it.
 *
 * @param partitions how many it has; they are numbered from 0
 * @param id the ID that the archive recorded for the life that is served, as Kafka's tools print it. It stays as it was
 *     when the topic was first listed.
 */
public record ServedTopic(String name, int partitions, Optional<String> id) {}
