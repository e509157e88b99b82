package io.backspool.connect.internal;

import io.backspool.internal.batch.Fingerprint;
import io.backspool.internal.writer.PartitionWriter;
import io.backspool.model.DamageException;
import io.backspool.model.Note;
import java.io.IOException;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A ledger on a partition's writer. It logs what an operator should hear of. */
final class StoredLedger implements Ledger {
    private static final Logger LOG = LoggerFactory.getLogger(StoredLedger.class);

    private final String name;
    private final PartitionWriter writer;
    private final PartitionMetrics metrics;
    private boolean damageReported;

    StoredLedger(String name, PartitionWriter writer, PartitionMetrics metrics) {
        this.metrics = metrics;
        this.name = name;
        this.writer = writer;
    }

    @Override
    public long lastOffset() {
        return writer.lastOffset();
    }

    @Override
    public Optional<Fingerprint> first() throws IOException {
        try {
            return writer.first();
        } catch (DamageException e) {
            return unreadable(e);
        }
    }

    @Override
    public Optional<Fingerprint> last() throws IOException {
        return writer.last();
    }

    @Override
    public Optional<Fingerprint> mark() {
        return writer.mark();
    }

    @Override
    public void mark(Fingerprint record) throws IOException {
        writer.mark(record);
    }

    @Override
    public Optional<Fingerprint> stored(long offset) throws IOException {
        try {
            return writer.stored(offset);
        } catch (DamageException e) {
            return unreadable(e);
        }
    }

    /** Damage to old records must not keep new ones out of the archive. */
    private Optional<Fingerprint> unreadable(DamageException damage) {
        if (!damageReported) {
            damageReported = true;
            LOG.error("{} cannot be compared with its source in full: {}", name, damage.getMessage());
        }
        return Optional.empty();
    }

    @Override
    public boolean transformed() {
        return writer.transformed();
    }

    @Override
    public void noteTransformed() throws IOException {
        writer.noteTransformed();
    }

    @Override
    public void append(Arrival record) throws IOException {
        writer.append(
                record.offset(),
                record.timestamp(),
                record.timestampType(),
                record.key(),
                record.value(),
                record.headers());
        metrics.appended(record);
    }

    @Override
    public void note(Note note) throws IOException {
        if (!writer.notes().contains(note)) {
            writer.note(note);
            LOG.warn("{} has {}", name, note);
        }
    }

    @Override
    public void startGeneration() throws IOException {
        writer.startGeneration(writer.generation() + 1);
        LOG.warn(
                "{} was recreated or truncated at the source. Archiving goes on in generation {}",
                name,
                writer.generation());
    }
}
