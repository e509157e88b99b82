/** Asks a live cluster about its topics and groups, and keeps the answers in a store. */
@NullMarked
package io.backspool.clusterstate.internal;

import org.jspecify.annotations.NullMarked;
