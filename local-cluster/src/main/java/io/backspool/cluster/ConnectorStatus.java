package io.backspool.cluster;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The states of a connector and its tasks, as a worker reports them. */
public record ConnectorStatus(Instance connector, List<Instance> tasks) {
    /**
     * A connector or a task.
     *
     * @param state such as {@code RUNNING}, {@code PAUSED} or {@code FAILED}
     * @param workerId the {@code host:port} of the worker that reported the state
     * @param trace the stack trace of a failure, or empty
     */
    public record Instance(String state, String workerId, String trace) {}

    /** Whether there are tasks, and the connector and all of them are in this state. */
    public boolean allIn(String state) {
        return !tasks.isEmpty()
                && instances().allMatch(instance -> instance.state().equals(state));
    }

    /** The stack trace of the connector or a task that has failed. */
    public Optional<String> failure() {
        return instances()
                .filter(instance -> instance.state().equals("FAILED"))
                .map(Instance::trace)
                .findFirst();
    }

    Stream<Instance> instances() {
        return Stream.concat(Stream.of(connector), tasks.stream());
    }
}
