package io.backspool.connect.internal;

import io.backspool.connect.internal.SimulatedPartition.Entry;
import io.backspool.connect.internal.SimulatedPartition.Kind;
import io.backspool.internal.ingest.IngestStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/** A seeded history of a topic with two partitions, and of the tasks that archive it into real stores. */
final class SinkHistory implements SimulatedWorker.Observer, AutoCloseable {
    static final int WINDOW = 12;

    /** What may happen, besides restarts, rebalances, pauses, a failing disk and kills. */
    enum Hazard {
        TRANSACTIONS,
        FILTER,
        REJECTS,
        /** Any record but the first is removed. */
        COMPACTION,
        /** Retention removes records that the group has committed. */
        EXPIRY,
        /** Retention removes any records, and a kill may lose the saved position. */
        TRIMMING,
        /** The topic is truncated or recreated. */
        CHANGES
    }

    /** What the sink has no way to see. The manual lists each as a limit. */
    record Unseen(TopicPartition partition, long id) {}

    final List<SimulatedPartition> partitions = List.of(
            new SimulatedPartition(new TopicPartition("orders", 0)),
            new SimulatedPartition(new TopicPartition("orders", 1)));
    final List<Path> stores;
    final Set<Unseen> unseen = new HashSet<>();

    /** Whether a kill may lose the saved position, as a power cut does. */
    boolean losesPosition = true;
    /** Where the tasks upload to, if anywhere. */
    SimulatedBucket bucket;

    private final Random random;
    private final Set<Hazard> hazards;
    private final String resumeFrom;
    private final AtomicLong now = new AtomicLong(1_000_000);
    private final Map<TopicPartition, List<Entry>> overtaken = new HashMap<>();
    private final Set<TopicPartition> running = new HashSet<>();
    private boolean changed;
    private boolean holdsChanges;
    private SimulatedTopicIds topicIds;
    private boolean killing;
    private long fetched;
    private long startMillis;
    private FailingDisk disk;
    private BackspoolSinkTask task;
    private SimulatedWorker worker;

    SinkHistory(long seed, Set<Hazard> hazards, String resumeFrom, List<Path> stores) {
        random = new Random(seed);
        this.hazards = hazards;
        this.resumeFrom = resumeFrom;
        this.stores = stores;
    }

    void run(int steps) throws IOException {
        partitions.forEach(partition -> partition.produce(Kind.PLAIN));
        start();
        catchUp();
        steps(steps);
        catchUp();
    }

    /** The same with topic IDs, after some steps without. The only change is then that the whole topic is recreated. */
    void runWithTopicIds(int steps, int stepsBefore, boolean unreliable) throws IOException {
        SimulatedTopicIds ids = new SimulatedTopicIds(partitions.get(0), random.nextLong());
        topicIds = stepsBefore == 0 ? ids : null;
        holdsChanges = true;
        run(stepsBefore);
        holdsChanges = false;
        topicIds = ids;
        restart();
        catchUp();
        ids.unreliable = unreliable;
        steps(steps);
        catchUp();
    }

    private void steps(int steps) throws IOException {
        for (int step = 0; step < steps; step++) {
            step(partitions.get(random.nextInt(partitions.size())));
            if (bucket != null) {
                bucket.step();
            }
            if (killing && disk.hasFailed()) {
                kill();
            }
        }
    }

    private void step(SimulatedPartition partition) throws IOException {
        int roll = random.nextInt(100);
        if (roll < 45) {
            now.addAndGet(random.nextInt(6) == 0 ? 20_000 : 300);
            worker.iterate(random.nextInt(4) == 0, false);
        } else if (roll < 70) {
            produce(partition);
        } else if (roll < 85) {
            disturbSource(partition);
        } else {
            disturbWorker();
        }
    }

    private void produce(SimulatedPartition partition) {
        boolean filteredRun = random.nextInt(6) == 0 && hazards.contains(Hazard.FILTER);
        for (int count = 1 + random.nextInt(filteredRun ? 3 * WINDOW : 6); count > 0; count--) {
            if (filteredRun || (hazards.contains(Hazard.FILTER) && random.nextInt(3) == 0)) {
                partition.produce(Kind.FILTERED);
            } else {
                boolean rejected = hazards.contains(Hazard.REJECTS) && random.nextInt(8) == 0;
                partition.produce(rejected ? Kind.REJECTED : Kind.PLAIN);
            }
        }
        if (hazards.contains(Hazard.TRANSACTIONS)) {
            partition.skip(random.nextInt(4) == 0 ? 2 + random.nextInt(4) : 1);
        }
    }

    /** A change is only evident while its records last, so none are removed until the sink has had its chance. */
    private void disturbSource(SimulatedPartition partition) throws IOException {
        Hazard hazard = Hazard.values()[random.nextInt(Hazard.COMPACTION.ordinal(), Hazard.values().length)];
        if (!hazards.contains(hazard) || (holdsChanges && hazard == Hazard.CHANGES)) {
            return;
        }
        if (topicIds != null && hazard == Hazard.CHANGES) {
            // A generation that a comparison has started needs a quiet moment to get its ID.
            if (changed && topicIds.unreliable) {
                catchUp();
            }
            partitions.forEach(this::recreateInDisguise);
            changed = true;
            return;
        }
        if (changed) {
            if (random.nextInt(3) == 0) {
                catchUp();
            }
            return;
        }
        switch (hazard) {
            case COMPACTION -> compact(partition, entry -> random.nextInt(4) == 0);
            case EXPIRY ->
                visible(partition)
                        .filter(entry -> entry.offset() <= partition.committed)
                        .reduce((earlier, later) -> later)
                        .ifPresent(entry -> partition.trim(entry.offset()));
            case TRIMMING -> partition.trim(Math.max(0, partition.end - random.nextInt(12)));
            default -> change(partition);
        }
    }

    private void compact(SimulatedPartition partition, Predicate<Entry> superseded) {
        for (Entry entry : visible(partition).skip(1).filter(superseded).toList()) {
            partition.log.remove(entry.offset());
            unseen.add(new Unseen(partition.id, entry.id()));
        }
    }

    private static Stream<Entry> visible(SimulatedPartition partition) {
        return partition.log.values().stream().filter(entry -> entry.kind() != Kind.FILTERED);
    }

    private void change(SimulatedPartition partition) {
        boolean recreated = random.nextBoolean();
        long end = recreated ? 0 : Math.max(partition.start, partition.end - random.nextInt(15));
        // The source takes these back, perhaps before the sink has come to them.
        partition.produced.stream()
                .filter(entry -> entry.life() == partition.life && entry.offset() >= end)
                .forEach(entry -> unseen.add(new Unseen(partition.id, entry.id())));
        if (recreated) {
            partition.recreate();
        } else {
            partition.truncate(end);
            worker.truncated(partition);
        }
        for (int bursts = random.nextInt(12); bursts > 0; bursts--) {
            produce(partition);
        }
        changed = true;
    }

    private void recreateInDisguise(SimulatedPartition partition) {
        List<Entry> old = List.copyOf(partition.log.values());
        long end = partition.end;
        partition.recreate();
        switch (random.nextInt(4)) {
            case 0 -> old.forEach(partition::produceAgain);
            case 1 -> old.stream().limit(random.nextInt(1, 20)).forEach(partition::produceAgain);
            case 2 -> {
                partition.skip((int) end);
                partition.trim(end);
            }
            default -> {}
        }
        for (int bursts = random.nextInt(-3, 8); bursts > 0; bursts--) {
            produce(partition);
        }
    }

    private void disturbWorker() throws IOException {
        switch (random.nextInt(7)) {
            case 0 -> restart();
            case 1 -> kill();
            case 2, 3 -> {
                killing = true;
                disk.failAfter(random.nextInt(20));
            }
            case 4 -> {
                worker.revoke();
                worker.assign(partitions, random.nextInt(4) == 0);
            }
            case 5 -> {
                for (int ticks = random.nextInt(2 * CheckTimeout.TICKS); ticks > 0; ticks--) {
                    now.addAndGet(AssignedPartitions.TICK_MILLIS);
                    worker.iterate(ticks % 5 == 0, true);
                }
            }
            default -> {
                if (!killing) {
                    disk.failAfter(random.nextInt(8));
                    worker.iterate(true, false);
                    worker.iterate(true, false);
                    disk.failAfter(Long.MAX_VALUE);
                }
            }
        }
    }

    private void start() throws IOException {
        if (bucket != null) {
            bucket.mayLoseDisk(stores);
        }
        disk = new FailingDisk();
        killing = false;
        IngestStore.Opener opener = IngestStore.on(disk.disk());
        task = new BackspoolSinkTask(
                bucket == null ? opener : bucket.watching(opener),
                () -> Instant.ofEpochMilli(now.get()),
                WINDOW,
                () -> topicIds);
        worker = new SimulatedWorker(task, random, () -> !(killing && disk.hasFailed()), this);
        Map<String, String> settings = new HashMap<>(Map.of(
                "store.dir",
                stores.get(random.nextInt(stores.size())).toString(),
                "resume.from",
                resumeFrom,
                "compression.type",
                "none",
                "transforms",
                hazards.contains(Hazard.FILTER) ? "filter" : ""));
        settings.putAll(bucket == null ? Map.of() : bucket.settings());
        task.start(settings);
        worker.assign(partitions, stores.size() == 1 && random.nextInt(6) == 0);
        overtaken.clear();
        running.clear();
        startMillis = now.get();
    }

    private void restart() throws IOException {
        worker.revoke();
        task.stop();
        start();
    }

    private void kill() throws IOException {
        disk.failAfter(0);
        task.stop();
        if (hazards.contains(Hazard.TRIMMING) && random.nextInt(4) == 0 && losesPosition) {
            for (Path store : stores.stream().filter(Files::exists).toList()) {
                try (Stream<Path> files = Files.walk(store)) {
                    for (Path file : files.filter(file -> file.endsWith("source-position"))
                            .toList()) {
                        Files.write(file, new byte[(int) Files.size(file)]);
                    }
                }
            }
        }
        start();
    }

    /** Traffic goes on, and all goes well for a few check intervals. */
    private void catchUp() throws IOException {
        if (killing) {
            kill();
        }
        boolean unreliable = topicIds != null && topicIds.unreliable;
        if (unreliable) {
            topicIds.unreliable = false;
        }
        for (int round = 0; round < (topicIds == null ? 3 : 5); round++) {
            if (bucket != null) {
                bucket.upload();
            }
            now.addAndGet(60_000);
            for (SimulatedPartition partition : partitions) {
                partition.produce(Kind.PLAIN);
            }
            awaitCommit();
        }
        if (bucket != null) {
            bucket.upload();
        }
        if (unreliable) {
            topicIds.unreliable = true;
        }
        changed = false;
    }

    private void awaitCommit() {
        for (int polls = 0; polls < 12 || !partitions.stream().allMatch(SinkHistory::isCommitted); polls++) {
            if (polls > 3_000) {
                throw new AssertionError("The group's offsets do not reach the end of the topic.");
            }
            now.addAndGet(10);
            worker.iterate(polls % 4 == 3, false);
        }
    }

    private static boolean isCommitted(SimulatedPartition partition) {
        return partition.committed == partition.log.lastKey() + 1;
    }

    /** Makes the topic long, has its newest records compacted away, and counts what the next check fetches. */
    long recordsReadByACheck(int length) throws IOException {
        for (SimulatedPartition partition : partitions) {
            for (int i = 0; i < length; i++) {
                partition.produce(Kind.PLAIN);
            }
        }
        catchUp();
        for (SimulatedPartition partition : partitions) {
            compact(partition, entry -> entry.offset() >= partition.end - 4);
            partition.produce(Kind.PLAIN);
        }
        now.addAndGet(60_000);
        fetched = 0;
        awaitCommit();
        return fetched / partitions.size();
    }

    @Override
    public void overtaken(SimulatedPartition source, long position) {
        // A task that has just started checks the source, and so finds the loss even behind a filter.
        if (running.contains(source.id)
                || now.get() - startMillis > CheckTimeout.TICKS * AssignedPartitions.TICK_MILLIS) {
            source.produced.stream()
                    .filter(entry ->
                            entry.life() == source.life && entry.offset() >= position && entry.offset() < source.start)
                    .forEach(overtaken.computeIfAbsent(source.id, id -> new ArrayList<>())::add);
        }
    }

    @Override
    public void sought(SimulatedPartition source) {
        overtaken.remove(source.id);
    }

    @Override
    public void fetched(SimulatedPartition source, Entry entry) {
        fetched++;
        running.add(source.id);
        if (entry.kind() != Kind.FILTERED) {
            overtaken.remove(source.id);
        }
    }

    /** A commit that follows a jump and nothing but filtered records vouches for the jump as well. */
    @Override
    public void shown(SimulatedPartition source, long offset) {
        overtaken.getOrDefault(source.id, List.of()).stream()
                .filter(entry -> entry.offset() < offset)
                .forEach(entry -> unseen.add(new Unseen(source.id, entry.id())));
    }

    @Override
    public void close() {
        task.stop();
    }
}
