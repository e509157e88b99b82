/** The Kafka Connect sink. */
@NullMarked
package io.backspool.connect;

import org.jspecify.annotations.NullMarked;
