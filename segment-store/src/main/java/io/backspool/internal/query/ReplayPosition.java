package io.backspool.internal.query;

import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** How far a replay has got in each generation, and which stores it read. */
public final class ReplayPosition {
    private final SortedMap<PartitionCopies.Name, PartitionPosition> generations = new TreeMap<>();
    private List<String> stores = List.of();

    SortedMap<PartitionCopies.Name, PartitionPosition> generations() {
        return generations;
    }

    PartitionPosition of(PartitionCopies.Name generation) {
        return generations.computeIfAbsent(generation, name -> new PartitionPosition());
    }

    /** The IDs of the stores that were read last, in the order in which they were named. */
    List<String> stores() {
        return stores;
    }

    /** Goes on in these stores. If as many are new as are gone, they are taken to have moved, in the order named. */
    void useStores(List<String> ids) {
        List<String> gone = stores.stream().filter(id -> !ids.contains(id)).toList();
        List<String> added = ids.stream()
                .filter(id -> !stores.contains(id))
                .filter(id -> generations.values().stream()
                        .noneMatch(generation -> generation.done().containsKey(id)))
                .toList();
        for (int i = 0; gone.size() == added.size() && i < gone.size(); i++) {
            for (PartitionPosition generation : generations.values()) {
                generation.renameStore(gone.get(i), added.get(i));
            }
        }
        stores = ids;
    }

    boolean hasMoved() {
        return generations.values().stream().anyMatch(PartitionPosition::hasMoved);
    }
}
