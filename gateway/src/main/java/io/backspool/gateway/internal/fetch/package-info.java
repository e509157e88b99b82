/** The handlers that read partitions, and the memory for their records. */
@NullMarked
package io.backspool.gateway.internal.fetch;

import org.jspecify.annotations.NullMarked;
