/** The built-in index formats. They use nothing but the SPI, as a third party's would. */
@NullMarked
package io.backspool.internal.index;

import org.jspecify.annotations.NullMarked;
