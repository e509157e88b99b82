/** What the gateway's connections and its handlers of requests know of each other. */
@NullMarked
package io.backspool.gateway.internal.protocol;

import org.jspecify.annotations.NullMarked;
