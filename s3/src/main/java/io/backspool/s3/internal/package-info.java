/** The remote storage for {@code s3://} URLs. Nothing here is public API. */
@NullMarked
package io.backspool.s3.internal;

import org.jspecify.annotations.NullMarked;
