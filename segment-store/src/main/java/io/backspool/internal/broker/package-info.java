/** Reads a Kafka broker's log directory as a store, and shows what a consumer would see. */
@NullMarked
package io.backspool.internal.broker;

import org.jspecify.annotations.NullMarked;
