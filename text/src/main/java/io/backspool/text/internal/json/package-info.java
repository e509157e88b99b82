/** Records as JSON Lines, with kcat's field names, and other output in JSON. */
@NullMarked
package io.backspool.text.internal.json;

import org.jspecify.annotations.NullMarked;
