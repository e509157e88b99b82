/** What runs in the JVM of a forked S3Mock. */
@NullMarked
package io.backspool.cluster.s3mock;

import org.jspecify.annotations.NullMarked;
