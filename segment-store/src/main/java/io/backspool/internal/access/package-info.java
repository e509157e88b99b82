/** What the public model classes share with the store, and not with its users. */
@NullMarked
package io.backspool.internal.access;

import org.jspecify.annotations.NullMarked;
