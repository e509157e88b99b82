/** A broker's log directory, read like a store. */
@NullMarked
package io.backspool.internal.broker;

import org.jspecify.annotations.NullMarked;
