package io.backspool.cli.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Rows of text in aligned columns. */
final class TextTable<R> {
    private record Column<R>(String heading, boolean alignsRight, Function<R, String> cell) {}

    private final List<Column<R>> columns = new ArrayList<>();

    void left(String heading, Function<R, String> cell) {
        columns.add(new Column<>(heading, false, cell));
    }

    void right(String heading, Function<R, String> cell) {
        columns.add(new Column<>(heading, true, cell));
    }

    String render(List<R> rows) {
        List<StringBuilder> lines =
                Stream.generate(StringBuilder::new).limit(rows.size() + 1L).toList();
        for (Column<R> column : columns) {
            List<String> cells = Stream.concat(
                            Stream.of(column.heading()), rows.stream().map(column.cell()))
                    .toList();
            int width = cells.stream().mapToInt(String::length).max().orElseThrow();
            for (int i = 0; i < cells.size(); i++) {
                String cell = cells.get(i);
                String padding = " ".repeat(width - cell.length());
                lines.get(i)
                        .append(column.alignsRight() ? padding + cell : cell + padding)
                        .append("  ");
            }
        }
        return lines.stream()
                .map(line -> line.toString().stripTrailing() + "\n")
                .collect(Collectors.joining());
    }
}
