/** Kafka's record batches, version 2: encoded, compressed and decoded in place. */
@NullMarked
package io.backspool.internal.batch;

import org.jspecify.annotations.NullMarked;
