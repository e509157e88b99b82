/** A store's settings, their validation, and the providers that they select. */
@NullMarked
package io.backspool.internal.settings;

import org.jspecify.annotations.NullMarked;
