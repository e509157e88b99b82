package io.backspool.clusterstate.internal;

/**
 * A group's committed position in one partition.
 *
 * @param offset that of the first record that the group has not read
 * @param metadata what the client stored with it; Kafka Streams keeps its stream time there
 * @param topicId the ID of the topic that it was made in, or empty if that is not known
 */
public record Commit(String group, String topic, int partition, long offset, String metadata, String topicId) {}
