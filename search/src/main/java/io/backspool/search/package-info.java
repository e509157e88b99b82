/**
 * Decodes archived records with a {@link io.backspool.search.Decoder}, selects them with a {@link
 * io.backspool.search.Filter}, and writes them as JSON Lines, CSV or Parquet with an {@link
 * io.backspool.search.Exporter}.
 *
 * <p>This library and {@code segment-store} must both be on the class path, not the module path.
 */
@NullMarked
package io.backspool.search;

import org.jspecify.annotations.NullMarked;
