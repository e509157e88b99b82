/** What error messages share, in the store and on the command line. */
@NullMarked
package io.backspool.internal.text;

import org.jspecify.annotations.NullMarked;
