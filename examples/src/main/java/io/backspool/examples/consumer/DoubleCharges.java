package io.backspool.examples.consumer;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Finds the orders that are charged again with no refund in between. A poll loop hands it each record. */
public final class DoubleCharges {
    private final Set<String> charged = new HashSet<>();
    private final List<String> found = new ArrayList<>();

    /** Takes a payment event: the key is the order, and the value says what happened to it. */
    public void accept(ConsumerRecord<String, String> payment) {
        if ("refunded".equals(payment.value())) {
            charged.remove(payment.key());
        } else if ("charged".equals(payment.value()) && !charged.add(payment.key())) {
            found.add(payment.key());
        }
    }

    /** The orders that were charged twice, as they were found. */
    public List<String> orders() {
        return List.copyOf(found);
    }
}
