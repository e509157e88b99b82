package io.backspool.connect.internal;

import java.io.IOException;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A cluster that reads a topic's ID some time after it is asked, and whose answer takes longer still. */
final class SimulatedTopicIds implements TopicIdLookups.Source {
    private final SimulatedPartition topic;
    private final Random random;

    /** Whether lookups may fail, and may keep a waiting task waiting. */
    boolean unreliable;

    private boolean down;

    SimulatedTopicIds(SimulatedPartition topic, long seed) {
        this.topic = topic;
        random = new Random(seed);
    }

    static String of(int life) {
        return "life-" + life;
    }

    @Override
    public Future<Map<String, String>> topicIds(Set<String> topics) {
        down = unreliable && (down ^ (random.nextInt(4) == 0));
        return down ? CompletableFuture.failedFuture(new IOException("Down")) : new Lookup();
    }

    private final class Lookup extends CompletableFuture<Map<String, String>> {
        private Map<String, String> read;

        private void advance() {
            if (read == null) {
                read = Map.of(topic.id.topic(), of(topic.life));
            } else {
                complete(read);
            }
        }

        @Override
        public boolean isDone() {
            if (random.nextInt(3) > 0) {
                advance();
            }
            return super.isDone();
        }

        @Override
        public Map<String, String> get(long timeout, TimeUnit unit)
                throws InterruptedException, ExecutionException, TimeoutException {
            if (!(unreliable && random.nextBoolean())) {
                advance();
                advance();
            }
            return super.get(0, unit);
        }
    }
}
