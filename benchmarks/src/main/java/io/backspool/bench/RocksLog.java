package io.backspool.bench;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.CompactionOptionsFIFO;
import org.rocksdb.CompactionStyle;
import org.rocksdb.CompressionType;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/**
 * RocksDB, keyed by timestamp and offset, in uncompressed write batches of 16 KiB, and set up for ingest. Its log is on
 * but unsynced, so that its records survive the death of the process, as the others' do.
 */
final class RocksLog implements AutoCloseable {
    private static final int PREFIX_BYTES = 2 * Long.BYTES;
    private static final int WRITE_BUFFERS = 8;
    private static final long WRITE_BUFFER_BYTES = 64 << 20;

    private final Options options = new Options();
    private final RocksDB db;

    RocksLog(Path directory) throws RocksDBException {
        try (CompactionOptionsFIFO keepAll = new CompactionOptionsFIFO().setMaxTableFilesSize(Long.MAX_VALUE)) {
            options.setCreateIfMissing(true)
                    .setCompressionType(CompressionType.NO_COMPRESSION)
                    .setIncreaseParallelism(Runtime.getRuntime().availableProcessors())
                    // A time series needs no compaction, so nothing is written a third time, and no write stalls.
                    .setCompactionStyle(CompactionStyle.FIFO)
                    .setCompactionOptionsFIFO(keepAll)
                    .setDisableAutoCompactions(true)
                    .setWriteBufferSize(WRITE_BUFFER_BYTES)
                    .setMaxWriteBufferNumber(WRITE_BUFFERS)
                    // With one writer, the skip list remembers where the last key went.
                    .setAllowConcurrentMemtableWrite(false)
                    .setTableFormatConfig(new BlockBasedTableConfig().setBlockSize(Workload.BATCH_BYTES))
                    .setAvoidFlushDuringShutdown(true);
        }
        db = RocksDB.open(options, directory.toString());
    }

    /** Appends all records, and returns the nanoseconds that it took. */
    long timeAppend(Workload workload) throws RocksDBException {
        try (WriteOptions unsynced = new WriteOptions();
                WriteBatch batch = new WriteBatch()) {
            ByteBuffer key =
                    ByteBuffer.allocate(PREFIX_BYTES + workload.key().length).put(PREFIX_BYTES, workload.key());
            int perBatch = Workload.BATCH_BYTES / (key.capacity() + workload.value(0).length);
            long start = System.nanoTime();
            for (int i = 0; i < workload.records(); i++) {
                batch.put(
                        key.putLong(0, workload.time(i)).putLong(Long.BYTES, i).array(), workload.value(i));
                if ((i + 1) % perBatch == 0 || i + 1 == workload.records()) {
                    db.write(unsynced, batch);
                    batch.clear();
                }
            }
            return System.nanoTime() - start;
        }
    }

    /** Throws unless it holds exactly the workload's records. */
    void audit(Workload workload) throws RocksDBException {
        Audit audit = new Audit(workload, workload.inTimeOrder());
        try (RocksIterator entries = db.newIterator()) {
            for (entries.seekToFirst(); entries.isValid(); entries.next()) {
                ByteBuffer key = ByteBuffer.wrap(entries.key());
                audit.accept(
                        key.getLong(Long.BYTES),
                        key.getLong(0),
                        key.position(PREFIX_BYTES),
                        ByteBuffer.wrap(entries.value()));
            }
            entries.status();
        }
        audit.end();
    }

    @Override
    public void close() {
        db.close();
        options.close();
    }
}
