// What is archived: the list to choose topics from, and the table that stands in place of a search until one is chosen.
import { badge, byId, element, emptyState, fill, table } from "./dom.js";
import { compact, count, duration, size, time } from "./format.js";
import { addressOf, ALL_TOPICS, currentView, go, shownZone } from "./view.js";

/** @import { Topic } from "./api.js" */
/** @import { View, Window } from "./view.js" */

/** More rows would be slow to draw, and no easier to choose from. */
const MAX_ROWS = 300;
const TAB_STOPS = 12;

/** Kafka's own, which "all topics" leaves out, as a replay does. */
const INTERNAL = new Set(["__consumer_offsets", "__transaction_state", "__share_group_state", "__cluster_metadata"]);

export class Topics {
  #filter = byId("topic-filter", HTMLInputElement);
  #list = byId("topic-list", HTMLElement);
  #overview = byId("overview", HTMLElement);

  /** @type {Topic[]} */
  #topics = [];

  constructor() {
    this.#filter.addEventListener("input", () => this.show(this.#topics));
    this.#list.addEventListener("keydown", (event) => {
      const choice = /** @type {Element} */ (event.target).parentElement;
      const next = { ArrowDown: choice?.nextElementSibling, ArrowUp: choice?.previousElementSibling }[event.key];
      if (next) {
        event.preventDefault();
        next.querySelector("input")?.focus();
      }
    });
    const toggle = byId("toggle-topics", HTMLButtonElement);
    /** @param {boolean} open */
    const setOpen = (open) => {
      byId("app", HTMLElement).classList.toggle("shows-topics", open);
      toggle.setAttribute("aria-expanded", String(open));
    };
    toggle.addEventListener("click", () => {
      setOpen(toggle.getAttribute("aria-expanded") === "false");
      this.#filter.focus();
    });
    document.querySelector("main")?.addEventListener("pointerdown", () => setOpen(false));
    document.querySelector("main")?.addEventListener("focusin", () => setOpen(false));
    addEventListener("keydown", (event) => event.key === "Escape" && setOpen(false));
  }

  /**
   * The times of the first and the last record in a view's topics.
   * @param {View} view
   * @returns {Window}
   */
  span(view) {
    const chosen = this.#topics.filter(({ topic }) =>
      view.topics.includes(ALL_TOPICS) ? !INTERNAL.has(topic) : view.topics.includes(topic),
    );
    const times = chosen.flatMap((topic) => [topic.earliest_ts, topic.latest_ts]).filter((millis) => millis !== null);
    return times.length === 0 ? { from: null, to: null } : { from: Math.min(...times), to: Math.max(...times) };
  }

  /** @param {Topic[]} topics */
  show(topics) {
    this.#topics = topics;
    const view = currentView();
    const wanted = this.#filter.value.trim().toLowerCase();
    const matching = topics.filter(({ topic }) => topic.toLowerCase().includes(wanted));
    // A topic that is chosen or has trouble is listed, however many others there are.
    const shown = matching.filter(
      (topic, i) => i < MAX_ROWS || view.topics.includes(topic.topic) || flags(topic).length > 0,
    );
    const cut =
      shown.length < matching.length &&
      `Showing ${shown.length} of ${count(matching.length, "topic")}. Type a name to find another.`;
    const focused = document.activeElement?.getAttribute("data-topic");
    fill(
      this.#list,
      !wanted && choice(ALL_TOPICS, "All topics", view),
      ...shown.map((topic) => choice(topic.topic, topic.topic, view, topic)),
      (cut || (wanted !== "" && shown.length === 0)) &&
        element("p", { class: "muted" }, cut || "No topic has that in its name."),
    );
    // Tab passes a long list in a few steps, and the arrow keys move within it.
    [...this.#list.querySelectorAll("input")].slice(TAB_STOPS).forEach((box) => (box.tabIndex = -1));
    this.#overview.hidden = view.topics.length > 0;
    fill(
      this.#overview,
      ...(view.topics.length > 0 ? [] : overview(topics, shown, view)),
      cut && element("p", { class: "muted" }, cut),
    );
    const again = focused && document.querySelector(`[data-topic="${CSS.escape(focused)}"]`);
    if (again instanceof HTMLElement) {
      again.focus();
    }
  }
}

/** @param {Topic} topic */
function flags(topic) {
  return [
    topic.damaged_ranges > 0 && badge("damaged", "danger"),
    topic.gaps > 0 && badge(count(topic.gaps, "gap"), "danger"),
    topic.remote_only_offsets > 0 && badge("more in the bucket", "caution"),
    topic.doubts > 0 && badge(count(topic.doubts, "doubt"), "caution"),
    topic.recreated && badge("recreated", "caution"),
  ].filter(Boolean);
}

/**
 * @param {string} name
 * @param {string} label
 * @param {View} view
 * @param {Topic} [topic]
 */
function choice(name, label, view, topic) {
  const isChosen = view.topics.includes(name);
  const others = view.topics.filter((other) => other !== name && other !== ALL_TOPICS && name !== ALL_TOPICS);
  const change = () => go({ topics: isChosen ? others : [...others, name] });
  return element(
    "label",
    { title: label },
    element("input", { type: "checkbox", checked: isChosen, "data-topic": name, "aria-label": label, change }),
    element("span", { class: "topic" }, element("bdi", {}, label)),
    topic && (flags(topic)[0] || element("span", { class: "muted" }, compact(topic.records))),
  );
}

/**
 * @param {Topic[]} all
 * @param {Topic[]} shown
 * @param {View} view
 */
function overview(all, shown, view) {
  if (all.length === 0) {
    return [
      emptyState(
        "Nothing is archived yet",
        "Topics appear here once the connector or an import has written to the store.",
      ),
    ];
  }
  /** @param {"records" | "bytes" | "partitions"} field */
  const total = (field) => all.reduce((sum, topic) => sum + topic[field], 0);
  /** @param {number | null} millis */
  const second = (millis) => (millis === null ? "–" : time(millis - (millis % 1000), shownZone(view)));
  const rows = shown.map((topic) => [
    [link(topic.topic, view), ...flags(topic)],
    [topic.records.toLocaleString("en-US")],
    [size(topic.bytes)],
    [topic.partitions.toLocaleString("en-US")],
    [second(topic.earliest_ts)],
    [second(topic.latest_ts)],
    [freshness(topic.latest_ts)],
  ]);
  const totals = `${count(total("records"), "record")} (${size(total("bytes"))}) in ${count(total("partitions"), "partition")} of ${count(all.length, "topic")}.`;
  return [
    element("h2", {}, "What is archived"),
    element("p", { class: "muted" }, `${totals} Choose a topic, or search them all.`),
    table(
      [
        ["Topic", ""],
        ["Records", "number"],
        ["Size", "number"],
        ["Partitions", "number wide"],
        ["From", "time wide"],
        ["To", "time"],
        ["Last record", "time"],
      ],
      rows,
    ),
  ];
}

/**
 * @param {string} topic
 * @param {View} view
 */
function link(topic, view) {
  /** @param {MouseEvent} event */
  const click = (event) => {
    if (!event.ctrlKey && !event.metaKey && !event.shiftKey) {
      event.preventDefault();
      go({ topics: [topic] });
    }
  };
  return element("a", { href: addressOf({ ...view, topics: [topic] }), "data-topic": `link ${topic}`, click }, topic);
}

/** @param {number | null} latest */
function freshness(latest) {
  const age = Date.now() - (latest ?? 0);
  return latest === null ? "–" : age < -60000 ? "in the future" : age < 5000 ? "just now" : `${duration(age)} ago`;
}
