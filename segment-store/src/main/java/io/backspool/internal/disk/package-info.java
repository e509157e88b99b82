/** The one seam through which every file operation passes, so that tests can fail any call or cut the power. */
@NullMarked
package io.backspool.internal.disk;

import org.jspecify.annotations.NullMarked;
