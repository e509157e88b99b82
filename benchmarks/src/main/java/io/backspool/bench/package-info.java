/** The benchmarks. Each figure is a ratio of two costs that were measured in the same run. */
@NullMarked
package io.backspool.bench;

import org.jspecify.annotations.NullMarked;
