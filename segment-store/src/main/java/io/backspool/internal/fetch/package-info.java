/** What the gateway reads an archive through: topics, offsets and record batches, as a Kafka consumer asks for them. */
@NullMarked
package io.backspool.internal.fetch;

import org.jspecify.annotations.NullMarked;
