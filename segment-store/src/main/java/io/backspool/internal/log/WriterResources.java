package io.backspool.internal.log;

import io.backspool.internal.io.AppendFiles;
import io.backspool.internal.segment.SegmentCache;
import java.time.InstantSource;
import java.util.concurrent.Executor;

/** What all the partitions of one {@link StoreWriter} share, so that memory and descriptors stay bounded. */
public record WriterResources(
        AppendFiles files, InstantSource clock, Executor background, EncoderPool encoders, SegmentCache cache) {}
