/** What the gateway says of itself and its topics, and its refusal of every change to them. */
@NullMarked
package io.backspool.gateway.internal.admin;

import org.jspecify.annotations.NullMarked;
