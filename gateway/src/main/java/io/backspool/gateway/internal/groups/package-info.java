/** The gateway's consumer groups and their committed offsets, under Kafka's classic protocol. All is kept in memory. */
@NullMarked
package io.backspool.gateway.internal.groups;

import org.jspecify.annotations.NullMarked;
