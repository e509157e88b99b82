/** Compares an archive with a live cluster, for {@code backspool status}. Start at {@code StatusCheck}. */
@NullMarked
package io.backspool.clusterstate.internal.status;

import org.jspecify.annotations.NullMarked;
