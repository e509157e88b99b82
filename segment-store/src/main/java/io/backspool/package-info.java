/** The two ways into a store: {@link io.backspool.Archive} reads it, and {@link io.backspool.ArchiveWriter} appends to it. */
@NullMarked
package io.backspool;

import org.jspecify.annotations.NullMarked;
