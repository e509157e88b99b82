/** The gateway's sockets: framing, limits, TLS and login. */
@NullMarked
package io.backspool.gateway.internal.net;

import org.jspecify.annotations.NullMarked;
