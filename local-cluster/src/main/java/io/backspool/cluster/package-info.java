/** A real Kafka broker, Connect workers, Kafka's tools and an S3 server, each forked, and on 127.0.0.1 only. */
@NullMarked
package io.backspool.cluster;

import org.jspecify.annotations.NullMarked;
