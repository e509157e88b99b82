/** Times as people write and read them. */
@NullMarked
package io.backspool.text.internal.time;

import org.jspecify.annotations.NullMarked;
