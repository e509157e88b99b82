/** Sends archived records to a Kafka cluster. Start at {@link io.backspool.restore.Restore}. */
@NullMarked
package io.backspool.restore;

import org.jspecify.annotations.NullMarked;
