package io.backspool.internal.upload;

import io.backspool.internal.log.BucketMemo;
import io.backspool.internal.log.UploadState;
import io.backspool.internal.remote.Catalog;
import io.backspool.internal.remote.CatalogGeneration;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Which generation of the catalog one of a store's belongs to.
 *
 * <p>The catalog gets a further generation only from a store that has its newest, and that has then seen the source
 * change. A store that merely disagrees cannot know which of the two lives is the later.
 *
 * @param number the catalog's number, which it may be yet to get, or {@link UploadState#UNPLACED}
 * @param proven false if the store's records join others on no evidence
 */
record GenerationPlacement(int number, boolean proven) {
    static final GenerationPlacement NOWHERE = new GenerationPlacement(UploadState.UNPLACED, false);

    /**
     * Places a generation.
     *
     * @param state what of its upload state still holds
     * @param previous the catalog's number for the store's generation before it, or {@link UploadState#UNPLACED}
     */
    static GenerationPlacement of(
            LocalGeneration local, UploadState state, int previous, Catalog catalog, RecordComparison records)
            throws IOException {
        Optional<CatalogGeneration> known = known(local, state, catalog);
        if (known.isPresent()) {
            return new GenerationPlacement(known.get().number(), true);
        }
        CatalogGeneration newest = catalog.newest().orElse(null);
        if (newest == null) {
            return new GenerationPlacement(local.number(), true);
        }
        if (local.isEmpty() && local.label() == null) {
            // Nothing tells which life it is of, so it can stand only for another that has nothing.
            return catalog.generation(local.number())
                    .filter(same -> same.endOffset() == 0)
                    .map(same -> new GenerationPlacement(same.number(), true))
                    .orElse(NOWHERE);
        }
        if (previous == newest.number()) {
            boolean showsChange = !local.isEmpty() || !local.topicId().equals(newest.topicId());
            return showsChange ? new GenerationPlacement(Math.max(local.number(), previous + 1), true) : NOWHERE;
        }
        return byEvidence(local, previous, catalog, records);
    }

    /** The generation that it has uploaded records to, or has gone on from. */
    private static Optional<CatalogGeneration> known(LocalGeneration local, UploadState state, Catalog catalog) {
        if (state.safeBelow() > 0) {
            return catalog.generation(state.generation());
        }
        return BucketMemo.of(local.log().state())
                .filter(memo -> memo.catalogId() == catalog.id())
                .flatMap(memo -> catalog.generation(memo.generation()))
                .filter(joined -> !hasOtherId(local, joined));
    }

    private static GenerationPlacement byEvidence(
            LocalGeneration local, int previous, Catalog catalog, RecordComparison records) throws IOException {
        List<CatalogGeneration> possible = new ArrayList<>();
        for (int i = catalog.generations().size() - 1; i >= 0; i--) {
            CatalogGeneration generation = catalog.generations().get(i);
            if (generation.number() > previous && !hasOtherId(local, generation)) {
                Optional<Boolean> alike = records.startsAlike(generation);
                if (alike.orElse(false)) {
                    return new GenerationPlacement(generation.number(), true);
                } else if (alike.isEmpty()) {
                    possible.add(generation);
                }
            }
        }
        List<CatalogGeneration> sameId = possible.stream()
                .filter(generation -> local.label() != null && generation.label() != null)
                .toList();
        if (sameId.size() == 1) {
            return new GenerationPlacement(sameId.get(0).number(), true);
        }
        int expected = previous == UploadState.UNPLACED
                ? local.number()
                : catalog.generations().stream()
                        .mapToInt(CatalogGeneration::number)
                        .filter(number -> number > previous)
                        .min()
                        .orElse(UploadState.UNPLACED);
        return possible.stream()
                .filter(generation -> generation.number() == expected)
                .findFirst()
                .map(generation -> new GenerationPlacement(expected, local.isEmpty() || generation.endOffset() == 0))
                .orElse(NOWHERE);
    }

    private static boolean hasOtherId(LocalGeneration local, CatalogGeneration generation) {
        return local.label() != null
                && generation.label() != null
                && !local.topicId().equals(generation.topicId());
    }
}
