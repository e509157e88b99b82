package io.backspool.internal.replay;

import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** How far a replay has got in each lane, and which stores it read. */
final class Position {
    private final SortedMap<Lane.Name, LanePosition> lanes = new TreeMap<>();
    private List<String> stores = List.of();

    SortedMap<Lane.Name, LanePosition> lanes() {
        return lanes;
    }

    LanePosition of(Lane.Name lane) {
        return lanes.computeIfAbsent(lane, name -> new LanePosition());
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
                .filter(id ->
                        lanes.values().stream().noneMatch(lane -> lane.done().containsKey(id)))
                .toList();
        for (int i = 0; gone.size() == added.size() && i < gone.size(); i++) {
            for (LanePosition lane : lanes.values()) {
                lane.renameStore(gone.get(i), added.get(i));
            }
        }
        stores = ids;
    }

    boolean hasMoved() {
        return lanes.values().stream().anyMatch(LanePosition::hasMoved);
    }
}
