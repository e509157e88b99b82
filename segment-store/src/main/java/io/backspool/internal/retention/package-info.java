/** The built-in retention policies. They use nothing but the SPI, as a third party's would. */
@NullMarked
package io.backspool.internal.retention;

import org.jspecify.annotations.NullMarked;
