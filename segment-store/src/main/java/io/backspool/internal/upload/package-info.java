/**
 * Adding to a bucket what it lacks of a store, and maintaining its objects. An uploader is a reader of the store, and
 * holds no lease on the bucket: any number may race for one partition.
 */
@NullMarked
package io.backspool.internal.upload;

import org.jspecify.annotations.NullMarked;
