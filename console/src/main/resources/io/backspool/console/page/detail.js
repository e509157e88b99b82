// The record that is open: its fields, its bytes, its neighbours, and where the consumer groups stood.
import { failureOf } from "./api.js";
import { bytesPanel, fetchRecord, fieldsPanel, groupsPanel, neighboursPanel } from "./detail-panels.js";
import { button, byId, element, fill, notice } from "./dom.js";
import { including } from "./expressions.js";
import { timeParts } from "./format.js";
import { MAX_LISTED_BYTES, placeOf } from "./record.js";
import { MAX_FILTER_CHARACTERS } from "./tree.js";
import { ALL_TOPICS, currentView, go, setOpenRecord, shownZone } from "./view.js";

/** @import { Child } from "./dom.js" */
/** @import { KafkaRecord } from "./record.js" */

const PANELS = { Fields: fieldsPanel, Bytes: bytesPanel, Neighbours: neighboursPanel, "Consumer groups": groupsPanel };

export class Detail {
  #box = byId("detail", HTMLElement);
  #abort = new AbortController();
  #mark;
  #place = "";

  /** @type {keyof typeof PANELS} */
  #tab = "Fields";

  /** @param {(place: string) => HTMLElement | null} mark marks a record in the list, and returns its row */
  constructor(mark) {
    this.#mark = mark;
    this.#box.addEventListener("keydown", (event) => {
      const item = event.target === this.#box ? this.#mark(this.#place)?.parentElement : null;
      const next = { ArrowDown: item?.nextElementSibling, ArrowUp: item?.previousElementSibling }[event.key];
      if (next?.firstElementChild instanceof HTMLElement) {
        event.preventDefault();
        next.firstElementChild.scrollIntoView({ block: "nearest" });
        next.firstElementChild.click();
      }
    });
    addEventListener("keydown", (event) => {
      if (event.key === "Escape" && this.#place && !document.querySelector("dialog[open]")) {
        this.#leave();
      }
    });
  }

  /**
   * Opens the record that an address names, or none.
   * @param {string} place
   */
  showPlace(place) {
    this.#place = place;
    this.#abort.abort();
    this.#box.hidden = place === "";
    this.#mark(place);
    if (place) {
      const panel = element("div", { class: "panel" });
      fill(this.#box, element("div", { class: "top" }, this.#title("Record")), panel);
      this.#load(panel, async (signal) => {
        const listed = { decode: "true", "max-record-bytes": MAX_LISTED_BYTES };
        const { record, notes } = await fetchRecord(place, listed, signal);
        if (record) {
          this.open(record);
        }
        return notes;
      });
    }
  }

  /** @param {KafkaRecord} record */
  open(record) {
    this.#place = placeOf(record);
    setOpenRecord(this.#place);
    this.#mark(this.#place);
    const [day, time, offset] = timeParts(Number(record.ts), shownZone(currentView()));
    const life = record.generation === "0" ? "" : `, generation ${record.generation}`;
    const panel = element("div", { class: "panel", role: "tabpanel", tabindex: "0" });
    const names = /** @type {(keyof typeof PANELS)[]} */ (Object.keys(PANELS));
    const tabs = names.map((name) => button(name, () => choose(name), { class: "", role: "tab" }));
    /** @param {keyof typeof PANELS} name */
    const choose = (name) => {
      this.#tab = name;
      tabs.forEach((tab, i) => tab.setAttribute("aria-selected", String(names[i] === name)));
      panel.setAttribute("aria-label", name);
      this.#load(panel, (signal) => PANELS[name](record, signal, (other) => this.open(other)));
    };
    /** @param {KeyboardEvent} event */
    const keydown = (event) => {
      const next =
        tabs[
          tabs.indexOf(/** @type {HTMLButtonElement} */ (event.target)) +
            ({ ArrowLeft: -1, ArrowRight: 1 }[event.key] ?? NaN)
        ];
      next?.focus();
      next?.click();
    };
    const top = element(
      "div",
      { class: "top" },
      this.#title(`${record.topic}-${record.partition} at offset ${record.offset}${life}`),
      element(
        "div",
        { class: "actions" },
        element("span", { class: "mono muted" }, `${day} ${time} ${offset === "Z" ? "UTC" : offset}`),
        record.key.value !== null &&
          button("Follow this key", () => this.#load(panel, (signal) => follow(record, signal)), {
            title: "Its records in all topics, at all times",
          }),
      ),
      element("div", { class: "tabs", role: "tablist", keydown }, ...tabs),
    );
    fill(this.#box, top, panel).hidden = false;
    choose(this.#tab);
    this.#box.focus();
  }

  /** @param {string} text */
  #title(text) {
    return element(
      "div",
      { class: "title" },
      element("h2", {}, text),
      button("Close", () => this.#leave()),
    );
  }

  #leave() {
    const row = this.#mark(this.#place);
    setOpenRecord("");
    this.showPlace("");
    row?.focus();
  }

  /**
   * @param {HTMLElement} panel
   * @param {(signal: AbortSignal) => Promise<Child[]>} content
   */
  async #load(panel, content) {
    this.#abort.abort();
    const { signal } = (this.#abort = new AbortController());
    fill(panel, element("p", { class: "muted" }, "Loading…"));
    try {
      const children = await content(signal);
      signal.throwIfAborted();
      fill(panel, ...children);
    } catch (error) {
      const failure = signal.aborted ? null : failureOf(error);
      if (failure) {
        fill(
          panel,
          notice(
            "danger",
            "This could not be loaded.",
            failure.message,
            button("Try again", () => this.#load(panel, content)),
          ),
        );
      }
    }
  }
}

/**
 * Shows a record's key everywhere, or returns why not. An expression finds it in any framing, where its bytes would
 * differ from topic to topic.
 * @param {KafkaRecord} listed
 * @param {AbortSignal} signal
 */
async function follow(listed, signal) {
  const { record, notes } =
    listed.largeBytes === 0
      ? { record: listed, notes: [] }
      : await fetchRecord(placeOf(listed), { decode: "true" }, signal);
  if (!record) {
    return notes;
  }
  const { encoding, value } = record.key;
  const filter =
    encoding === "base64"
      ? { name: "key-base64", text: String(value) }
      : { name: "where", text: including(["key"], value) };
  if (filter.text.length > MAX_FILTER_CHARACTERS) {
    return [
      notice("caution", "This key is too long to follow.", "Click one of its fields, or search for a part of it."),
    ];
  }
  const view = currentView();
  const kept = view.filters.filter(({ name }) => name === "skip-damaged" || name.endsWith("-format"));
  // A declared format would not fit the other topics.
  const topics = kept.some(({ name }) => name.endsWith("-format")) ? view.topics : [ALL_TOPICS];
  go({ topics, from: "", to: "", live: false, filters: [...kept, filter] });
  return [];
}
