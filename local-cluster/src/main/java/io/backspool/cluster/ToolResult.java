package io.backspool.cluster;

/** What one of Kafka's command-line tools did. Some report problems on standard error and still exit with 0. */
public record ToolResult(int exitCode, String stdout, String stderr) {}
