/**
 * Sends archived records to a Kafka cluster. {@link io.backspool.restore.Restore} turns a {@link
 * io.backspool.restore.RestoreRequest} into a {@link io.backspool.restore.RestorePlan}, or gives each {@link
 * io.backspool.restore.RestoreRefusal}. {@link io.backspool.restore.Rollback} does the same for the return of a compacted topic
 * to an earlier state.
 *
 * <p>This library and {@code segment-store} must both be on the class path, not the module path.
 */
@NullMarked
package io.backspool.restore;

import org.jspecify.annotations.NullMarked;
