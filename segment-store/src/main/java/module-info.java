/** The store and its replay API. */
module io.backspool {
    requires transitive io.backspool.spi;
    requires static org.jspecify;
    requires com.github.luben.zstd_jni;
    requires jdk.unsupported;
    requires org.lz4.java;
    requires org.slf4j;
    requires org.xerial.snappy;

    exports io.backspool;
    exports io.backspool.model;

    uses io.backspool.spi.IndexFormat;
    uses io.backspool.spi.RemoteStorage;
    uses io.backspool.spi.RetentionPolicy;
    uses io.backspool.spi.RollPolicy;

    provides io.backspool.spi.IndexFormat with
            io.backspool.internal.providers.KafkaIndexFormat,
            io.backspool.internal.providers.ZonedIndexFormat,
            io.backspool.internal.providers.ZonedKeysIndexFormat;
    provides io.backspool.spi.RemoteStorage with
            io.backspool.internal.providers.FileRemoteStorage;
    provides io.backspool.spi.RetentionPolicy with
            io.backspool.internal.providers.CompactRetentionPolicy,
            io.backspool.internal.providers.SizeRetentionPolicy,
            io.backspool.internal.providers.TimeRetentionPolicy;
    provides io.backspool.spi.RollPolicy with
            io.backspool.internal.providers.AgeRollPolicy,
            io.backspool.internal.providers.SizeRollPolicy;
}
