package io.backspool.clusterstate.internal;

import java.io.InterruptedIOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.admin.Admin;

/**
 * Tells a wrong address from a slow start, by a new client's own counters. A timeout alone cannot: on a busy machine
 * the client takes seconds to load its classes, and a broker that has answered once may pause for as long.
 */
final class BrokerSilence {
    private static final int SECONDS = 5;

    private BrokerSilence() {}

    /** Waits for a client's first call, and returns true instead once it has tried in vain for some seconds. */
    static boolean outlasts(Admin admin, Future<?> firstCall) throws InterruptedIOException {
        int silentSeconds = 0;
        double closed = 0;
        while (silentSeconds < SECONDS) {
            if (endsWithinASecond(firstCall)) {
                return false;
            }
            boolean isConnecting = total(admin, "select-total") > 0 && total(admin, "connection-creation-total") == 0;
            boolean isUnanswered = total(admin, "request-total") > 0 && total(admin, "response-total") == 0;
            double closedBefore = closed;
            closed = total(admin, "connection-close-total");
            if (isConnecting || isUnanswered || closed > closedBefore) {
                silentSeconds++;
            }
        }
        return true;
    }

    private static boolean endsWithinASecond(Future<?> call) throws InterruptedIOException {
        try {
            call.get(1, TimeUnit.SECONDS);
            return true;
        } catch (ExecutionException e) {
            return true;
        } catch (TimeoutException e) {
            return false;
        } catch (InterruptedException e) {
            throw ClusterConnection.interrupted();
        }
    }

    private static double total(Admin admin, String counter) {
        return admin.metrics().entrySet().stream()
                .filter(metric -> metric.getKey().group().equals("admin-client-metrics")
                        && metric.getKey().name().equals(counter))
                .mapToDouble(metric -> ((Number) metric.getValue().metricValue()).doubleValue())
                .sum();
    }
}
