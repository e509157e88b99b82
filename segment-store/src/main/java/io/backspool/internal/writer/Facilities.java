package io.backspool.internal.writer;

import io.backspool.internal.disk.AppendFiles;
import io.backspool.internal.segment.SegmentCache;
import java.time.InstantSource;
import java.util.concurrent.Executor;

/** What all the partitions of one {@link StoreWriter} share, so that memory and descriptors stay bounded. */
public record Facilities(
        AppendFiles files, InstantSource clock, Executor background, Encoders encoders, SegmentCache cache) {}
