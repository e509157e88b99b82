package io.backspool.bench;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.rocksdb.CompressionType;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** RocksDB, keyed by timestamp and offset, in write batches of 16 KiB, with its log on but unsynced, uncompressed. */
final class RocksLog {
    private RocksLog() {}

    /** Appends all records, checks that they are there, and returns the nanoseconds that appending took. */
    static long timeAppend(Path directory, Workload workload) throws RocksDBException {
        try (Options options =
                        new Options().setCreateIfMissing(true).setCompressionType(CompressionType.NO_COMPRESSION);
                RocksDB db = RocksDB.open(options, directory.toString());
                WriteOptions unsynced = new WriteOptions();
                WriteBatch batch = new WriteBatch()) {
            ByteBuffer key =
                    ByteBuffer.allocate(2 * Long.BYTES + workload.key().length).put(2 * Long.BYTES, workload.key());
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
            long nanos = System.nanoTime() - start;
            Lab.check("RocksDB's count", count(db), workload.records());
            return nanos;
        }
    }

    private static long count(RocksDB db) {
        long count = 0;
        try (RocksIterator entries = db.newIterator()) {
            for (entries.seekToFirst(); entries.isValid(); entries.next()) {
                count++;
            }
        }
        return count;
    }
}
