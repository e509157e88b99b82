/** A real Kafka broker, Connect workers and Kafka's tools, each in a forked JVM that listens on 127.0.0.1 only. */
@NullMarked
package io.backspool.cluster;

import org.jspecify.annotations.NullMarked;
