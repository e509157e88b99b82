/**
 * The three extension points: {@link io.backspool.spi.IndexFormat}, {@link io.backspool.spi.RollPolicy} and {@link
 * io.backspool.spi.RetentionPolicy}.
 *
 * <p>Providers implement those three, {@code IndexFormat.Reader}, {@code IndexFormat.Writer} and {@code
 * RetentionPolicy.RecordFilter}, which grow only by default methods. The store implements every other interface here.
 *
 * <p>A provider never opens a file. Whatever the store passes in is a view that is valid during that call only, unless
 * its type says otherwise.
 */
@NullMarked
package io.backspool.spi;

import org.jspecify.annotations.NullMarked;
