/** Store settings, and finding providers. */
@NullMarked
package io.backspool.internal.config;

import org.jspecify.annotations.NullMarked;
