/** The format of the snapshot history, and how one writer's polls are applied, read back and merged with others'. */
@NullMarked
package io.backspool.clusterstate.internal.history;

import org.jspecify.annotations.NullMarked;
