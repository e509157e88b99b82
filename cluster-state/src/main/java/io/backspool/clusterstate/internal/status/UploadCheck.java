package io.backspool.clusterstate.internal.status;

import io.backspool.clusterstate.internal.status.StatusFinding.Kind;
import io.backspool.internal.log.RemoteRange;
import io.backspool.internal.log.RemoteShare;
import io.backspool.internal.log.UploadBacklog;
import io.backspool.model.PartitionSummary;
import io.backspool.text.internal.HumanFormat;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The part of a status check that concerns the stores' uploads to their buckets. It makes no request. */
final class UploadCheck {
    private final StatusRequest request;
    private final Instant now;
    private final Consumer<StatusFinding> reasons;

    UploadCheck(StatusRequest request, Instant now, Consumer<StatusFinding> reasons) {
        this.request = request;
        this.now = now;
        this.reasons = reasons;
    }

    List<Status.Upload> run(List<PartitionSummary> archived) throws IOException {
        List<Status.Upload> uploads = new ArrayList<>();
        for (PartitionSummary copy : archived) {
            checkLeftRecords(copy);
            Optional<UploadBacklog> backlog = copy.damage().isEmpty()
                    ? UploadBacklog.of(copy, now.plus(PartitionCheck.CLOCK_SKEW).toEpochMilli())
                    : Optional.empty();
            backlog.ifPresent(found -> uploads.add(check(copy, found)));
        }
        return uploads;
    }

    private Status.Upload check(PartitionSummary copy, UploadBacklog backlog) {
        Duration lag = backlog.oldestMillis().isEmpty()
                ? Duration.ZERO
                : Duration.ofMillis(
                        Math.max(1, now.toEpochMilli() - backlog.oldestMillis().getAsLong()));
        if (backlog.setAside().isPresent()) {
            reasons.accept(
                    StoreCheck.finding(Kind.UPLOAD, copy, backlog.setAside().get()));
        } else if (lag.compareTo(request.maxLag()) > 0) {
            reasons.accept(StoreCheck.finding(
                    Kind.UPLOAD,
                    copy,
                    name(copy) + " has an upload lag of " + HumanFormat.duration(lag) + ": " + backlog.url()
                            + " lacks its records from offset " + backlog.uploadedEnd()
                            + " on. See the worker's log, or run `backspool sync --store " + copy.store() + " "
                            + backlog.url() + "`."));
        }
        return new Status.Upload(
                copy,
                backlog.url(),
                backlog.uploadedEnd(),
                backlog.end(),
                lag,
                backlog.setAside().isPresent());
    }

    /** A store's word that its bucket has some records stands, unless that bucket is read too and lacks them. */
    private void checkLeftRecords(PartitionSummary copy) {
        RemoteShare remote = RemoteShare.of(copy);
        if (!remote.lacking().isEmpty()
                && request.stores().stream().anyMatch(store -> store.toString().equals(remote.url()))) {
            RemoteRange first = remote.lacking().get(0);
            reasons.accept(StoreCheck.finding(
                    Kind.MISSING_RECORDS,
                    copy,
                    copy.store() + " has left offsets " + first.from() + " to " + (first.to() - 1) + " of " + name(copy)
                            + " to " + remote.url() + ", which lacks them in that generation."));
        }
    }

    private static String name(PartitionSummary copy) {
        return HumanFormat.partition(copy.topic(), copy.partition(), copy.generation());
    }
}
