/** A read-only Kafka endpoint over an archive, for the command line. */
@NullMarked
package io.backspool.gateway.internal;

import org.jspecify.annotations.NullMarked;
