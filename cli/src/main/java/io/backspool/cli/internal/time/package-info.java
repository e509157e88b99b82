/** Times as people write and read them. */
@NullMarked
package io.backspool.cli.internal.time;

import org.jspecify.annotations.NullMarked;
