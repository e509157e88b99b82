package io.backspool.cluster;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** What tells a distributed worker from a standalone one. */
record Mode(String mainClass, Map<String, String> settings, List<Path> connectorFiles) {
    static Mode distributed(String group) {
        Map<String, String> settings = Map.of(
                "group.id", group,
                "config.storage.topic", "__" + group + "-configs",
                "offset.storage.topic", "__" + group + "-offsets",
                "status.storage.topic", "__" + group + "-status");
        return new Mode("org.apache.kafka.connect.cli.ConnectDistributed", settings, List.of());
    }

    static Mode standalone(Path offsetFile, Path connectorFile) {
        return new Mode(
                "org.apache.kafka.connect.cli.ConnectStandalone",
                Map.of("offset.storage.file.filename", offsetFile.toString()),
                List.of(connectorFile));
    }
}
