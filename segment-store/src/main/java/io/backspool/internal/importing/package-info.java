/** Checks records against a store, and holds them until all have passed. */
@NullMarked
package io.backspool.internal.importing;

import org.jspecify.annotations.NullMarked;
