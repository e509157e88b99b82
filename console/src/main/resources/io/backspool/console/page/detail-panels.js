// The tabs of the record that is open. Each fetches what it needs.
import { getJson, scan } from "./api.js";
import { badge, button, element, emptyState, notice, table } from "./dom.js";
import { excluding, including } from "./expressions.js";
import { count, size, time } from "./format.js";
import { parseExactly } from "./json.js";
import { MAX_LISTED_BYTES, parseRecord, placeOf, recordRow } from "./record.js";
import { leaf, tree } from "./tree.js";
import { addFilter, currentView, shownZone } from "./view.js";

/** @import { Child } from "./dom.js" */
/** @import { KafkaRecord, Part } from "./record.js" */
/** @import { Narrow } from "./tree.js" */

/** @typedef {(record: KafkaRecord, signal: AbortSignal, open: (record: KafkaRecord) => void) => Promise<Child[]>} Panel */

const NEIGHBOURS = 5;
const HEX_AT_ONCE = 2048;
const MAX_ROWS = 500;

/**
 * Records of one log, decoded as the view has it.
 * @param {string} place
 * @param {Record<string, string>} more
 * @param {AbortSignal} signal
 */
async function fetchRecords(place, more, signal) {
  const [topic, partition, generation] = place.split(":");
  const parameters = new URLSearchParams({ topic, partition, generation, "skip-damaged": "true", ...more });
  for (const { name, text } of currentView().filters) {
    if (more.decode && name.endsWith("-format")) {
      parameters.set(name, text);
    }
  }
  /** @type {string[]} */
  const lines = [];
  /** @type {string[]} */
  const warnings = [];
  await scan("records", parameters, signal, {
    records: (some) => lines.push(...some),
    warning: (message) => warnings.push(message),
  });
  return { lines, warnings };
}

/** @param {string} place */
function just(place) {
  const offset = place.split(":")[3] ?? "";
  return { "from-offset": offset, "to-offset": /^\d+$/.test(offset) ? String(BigInt(offset) + 1n) : offset };
}

/**
 * One record if it can be read, and what to show beside it or in its place.
 * @param {string} place
 * @param {Record<string, string>} more
 * @param {AbortSignal} signal
 */
export async function fetchRecord(place, more, signal) {
  const { lines, warnings } = await fetchRecords(place, { ...just(place), ...more }, signal);
  const why = warnings.join(" ") || "It may have expired, or been compacted away.";
  return lines.length === 0
    ? { record: null, notes: [emptyState("This record cannot be read from the archive", why)] }
    : { record: parseRecord(lines[0]), notes: warnings.map((warning) => notice("caution", "", warning)) };
}

/** @type {Narrow} */
function narrow(path, value, includes) {
  addFilter("where", (includes ? including : excluding)(path, value));
}

/** @type {Panel} */
export async function fieldsPanel(listed, signal) {
  // The list has only the start of a large record, and does not say why one is binary.
  const isWhole = listed.largeBytes === 0 && listed.key.encoding !== "base64" && listed.value.encoding !== "base64";
  const { record, notes } = isWhole
    ? { record: listed, notes: [] }
    : await fetchRecord(placeOf(listed), { decode: "true" }, signal);
  if (!record) {
    return notes;
  }
  const headers = record.headers.slice(0, MAX_ROWS).map(([name, value], i, all) => {
    // An expression sees only the last header of a name.
    const isLast = !all.slice(i + 1).some(([other]) => other === name);
    return leaf(name, ["headers", name], value, isLast ? narrow : null);
  });
  return [
    ...notes,
    ...part("Key", record.key, "The record has no key."),
    ...part("Value", record.value, "A tombstone: the record has no value."),
    element("h3", {}, "Headers", record.hasBinaryHeaders && badge("binary ones are in base64")),
    headers.length > 0 ? element("div", { class: "tree" }, ...headers) : element("p", { class: "muted" }, "None."),
    headers.length < record.headers.length &&
      element("p", { class: "muted" }, `And ${count(record.headers.length - headers.length, "other")}.`),
  ];
}

/**
 * @param {"Key" | "Value"} title
 * @param {Part} part
 * @param {string} absent
 */
function part(title, { value, encoding, schema }, absent) {
  return [
    element(
      "h3",
      {},
      title,
      schema !== "" && badge(`schema ${schema}`),
      encoding === "base64" && badge("binary, in base64"),
    ),
    value === null && encoding === ""
      ? element("p", { class: "muted" }, absent)
      : tree([title.toLowerCase()], value, narrow),
  ];
}

/** @type {Panel} */
export async function bytesPanel(listed, signal) {
  const { record, notes } = await fetchRecord(placeOf(listed), { encoding: "base64" }, signal);
  return record ? [...hexDump("Key", record.key), ...hexDump("Value", record.value)] : notes;
}

/**
 * @param {string} title
 * @param {Part} part
 */
function hexDump(title, { value }) {
  if (typeof value !== "string") {
    return [element("h3", {}, title), element("p", { class: "muted" }, "None.")];
  }
  const bytes = atob(value);
  const dump = element("pre", { class: "hex" });
  let end = 0;
  const more = button("Show more", () => add(8 * HEX_AT_ONCE), { class: "plain" });
  /** @param {number} length */
  const add = (length) => {
    for (const stop = Math.min(bytes.length, end + length); end < stop; end += 16) {
      const line = bytes.slice(end, end + 16);
      const hex = [...line]
        .map((byte) => byte.charCodeAt(0).toString(16).padStart(2, "0"))
        .join("")
        .replace(/.{4}/g, "$& ");
      dump.append(`${end.toString(16).padStart(6, "0")}  ${hex.padEnd(40)} ${line.replace(/[^ -~]/g, ".")}\n`);
    }
    more.hidden = end >= bytes.length;
  };
  add(HEX_AT_ONCE);
  return [element("h3", {}, title, badge(size(bytes.length))), dump, element("p", {}, more)];
}

/** @type {Panel} */
export async function neighboursPanel(record, signal, open) {
  const place = placeOf(record);
  const listed = { decode: "true", "max-record-bytes": MAX_LISTED_BYTES };
  const offset = BigInt(record.offset);
  /** @type {string[]} */
  let before = [];
  /** @type {string[]} */
  const doubts = [];
  // Compaction and transactions leave holes in the offsets.
  for (let reach = BigInt(NEIGHBOURS), start = offset; before.length < NEIGHBOURS && start > 0n; reach *= 8n) {
    const from = start > reach ? start - reach : 0n;
    const { lines, warnings } = await fetchRecords(
      place,
      { ...listed, "from-offset": String(from), "to-offset": String(start) },
      signal,
    );
    doubts.push(...warnings);
    [before, start] = [[...lines, ...before].slice(-NEIGHBOURS), from];
  }
  const after = await fetchRecords(
    place,
    { ...listed, "from-offset": record.offset, "max-messages": String(NEIGHBOURS + 1) },
    signal,
  );
  const rows = [...before, ...after.lines].map(parseRecord).map((other) => {
    const row = recordRow(other, shownZone(currentView()), open);
    row.firstElementChild?.setAttribute("aria-current", String(placeOf(other) === place));
    return row;
  });
  return [
    element(
      "p",
      { class: "muted" },
      `The records around it in ${record.topic}-${record.partition}, whatever the filters.`,
    ),
    ...[...new Set([...doubts, ...after.warnings])].slice(0, 3).map((doubt) => notice("caution", "", doubt)),
    element("ol", {}, ...rows),
  ];
}

/** @type {Panel} */
export async function groupsPanel(record, signal) {
  if (Number(record.ts) < 0) {
    return [emptyState("This record has no time", "So there is no moment at which to look for the groups.")];
  }
  const zone = shownZone(currentView());
  const answer = await getJson(
    `groups?${new URLSearchParams({ topic: record.topic, at: `${record.ts}ms` })}`,
    signal,
    parseExactly,
  );
  /** @type {{group: string, partition: object, offset: object, ts: object}[]} */
  const positions = answer.positions.filter(
    (/** @type {{partition: object}} */ each) => String(each.partition) === record.partition,
  );
  const rows = positions.slice(0, MAX_ROWS).map(({ group, offset, ts }) => {
    const behind = BigInt(record.offset) - BigInt(String(offset));
    const where =
      behind < 0n
        ? badge("past it")
        : behind === 0n
          ? badge("at it")
          : badge(`${count(Number(behind), "offset")} before it`, "caution");
    return [[group], [String(offset)], [where], [time(Number(ts) - (Number(ts) % 1000), zone)]];
  });
  /** @type {string[]} */
  const doubts = [...answer.problems, ...answer.warnings];
  if (rows.length === 0) {
    return [
      emptyState(
        "No group's position is known for that time",
        doubts.join(" ") || `None had committed in ${record.topic}-${record.partition}.`,
      ),
    ];
  }
  return [
    element(
      "p",
      { class: "muted" },
      `Where each group had committed in ${record.topic}-${record.partition} at ${time(Number(record.ts), zone)}.`,
    ),
    ...doubts.map((doubt) => notice("caution", "", doubt)),
    table(
      [
        ["Group", ""],
        ["Offset", "number"],
        ["Was", ""],
        ["Known as of", ""],
      ],
      rows,
    ),
  ];
}
