/** Describes single files, a store's or a broker's, entry by entry. */
@NullMarked
package io.backspool.internal.dump;

import org.jspecify.annotations.NullMarked;
