/**
 * The four extension points: {@link io.backspool.spi.IndexFormat}, {@link io.backspool.spi.RollPolicy}, {@link
 * io.backspool.spi.RetentionPolicy} and {@link io.backspool.spi.RemoteStorage}.
 *
 * <p>Providers implement those four, {@code IndexFormat.Reader}, {@code IndexFormat.Writer} and {@code
 * RetentionPolicy.RecordFilter}, which grow only by default methods. The store implements every other interface here.
 *
 * <p>A provider opens no file of the store, except one that it is given to upload. Whatever the store passes in is a
 * view that is valid during that call only, unless its type says otherwise.
 */
@NullMarked
package io.backspool.spi;

import org.jspecify.annotations.NullMarked;
