/**
 * Contract tests for providers. Extend {@link io.backspool.spi.testkit.IndexFormatContract}, {@link
 * io.backspool.spi.testkit.RollPolicyContract}, {@link io.backspool.spi.testkit.RetentionPolicyContract} or {@link
 * io.backspool.spi.testkit.RemoteStorageContract}. The other public classes stand in for the store in a provider's own
 * tests.
 */
@NullMarked
package io.backspool.spi.testkit;

import org.jspecify.annotations.NullMarked;
