/**
 * Reads, writes and maintains stores.
 *
 * <ul>
 *   <li>An {@link io.backspool.Archive} answers a {@link io.backspool.Query} with a {@link io.backspool.Replay}.
 *   <li>{@link io.backspool.ArchiveWriter} appends records, and {@link io.backspool.Import} checks them all first.
 *   <li>{@link io.backspool.Repair}, {@link io.backspool.Cleanup}, {@link io.backspool.Checkpoint} and {@link
 *       io.backspool.Dump} do the work of the commands {@code repair}, {@code clean}, {@code checkpoint} and
 *       {@code dump}.
 * </ul>
 */
@NullMarked
package io.backspool;

import org.jspecify.annotations.NullMarked;
