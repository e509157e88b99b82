/**
 * Sends archived records to a Kafka cluster. {@link io.backspool.restore.Restore} turns a {@link
 * io.backspool.restore.RestoreRequest} into a {@link io.backspool.restore.RestorePlan}, or gives each {@link
 * io.backspool.restore.Refusal}.
 */
@NullMarked
package io.backspool.restore;

import org.jspecify.annotations.NullMarked;
