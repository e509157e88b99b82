/** The built-in roll policies. They use nothing but the SPI, as a third party's would. */
@NullMarked
package io.backspool.internal.roll;

import org.jspecify.annotations.NullMarked;
