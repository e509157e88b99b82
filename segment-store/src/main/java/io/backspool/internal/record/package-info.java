/** The codec of Kafka's record batches. */
@NullMarked
package io.backspool.internal.record;

import org.jspecify.annotations.NullMarked;
