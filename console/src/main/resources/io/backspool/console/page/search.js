// One view's search: the pages of its records, or their live stream, and beside that its timeline.
import { failureOf, scan } from "./api.js";
import { countRecords, LIVE_TIMELINE_MILLIS, total } from "./counts.js";
import { button, byId, emptyState, notice } from "./dom.js";
import { count, exactTime, size, time } from "./format.js";
import { MAX_LISTED_BYTES, placeOf } from "./record.js";
import { go, ignoredParameters, pinned, selection, shownZone } from "./view.js";

/** @import { Notices } from "./notices.js" */
/** @import { RecordList } from "./record-list.js" */
/** @import { Interval } from "./counts.js" */
/** @import { Timeline } from "./timeline.js" */
/** @import { View, Window } from "./view.js" */

const PAGE = 100;
const LIVE_ROWS = 500;
const LIVE_LEAD_MILLIS = 10000;

export class Search {
  #status = byId("count", HTMLElement);
  #progress = byId("progress", HTMLProgressElement);
  #stopButton = byId("stop", HTMLButtonElement);
  #abort = new AbortController();
  #list;
  #timeline;
  #notices;
  #span;
  #zone;
  #after = "";
  #running = 0;
  #counted = false;

  /** The view, with fixed times once the server has read them. */
  view;

  /** Whether records are known to be left out, or not decoded. */
  isIncomplete = false;

  /**
   * @param {View} view
   * @param {Window} span the times of the first and the last record in the view's topics
   * @param {{list: RecordList, timeline: Timeline, notices: Notices}} parts
   */
  constructor(view, span, { list, timeline, notices }) {
    this.view = view;
    this.#span = span;
    this.#zone = shownZone(view);
    this.#list = list;
    this.#timeline = timeline;
    this.#notices = notices;
    list.clear(this.#zone);
    timeline.markStale();
    this.#stopButton.onclick = () => this.#stop();
    this.#start();
  }

  cancel() {
    this.#abort.abort();
  }

  #start() {
    this.#abort = new AbortController();
    this.#running = 0;
    this.#notices.clear();
    const ignored = ignoredParameters();
    if (ignored.length > 0) {
      this.#notices.warn(
        `The page does not take these parameters of the link, and has left them out: ${ignored.join(", ")}.`,
      );
    }
    if (this.view.live) {
      this.#list.clear(this.#zone);
      this.#run((signal) => this.#follow(signal));
    } else {
      this.#run((signal) => this.#loadPage(signal, !this.#counted));
    }
  }

  /**
   * Runs a scan, with the progress bar while any does.
   * @param {(signal: AbortSignal) => Promise<void>} work
   */
  async #run(work) {
    const { signal } = this.#abort;
    this.#showRunning(++this.#running);
    try {
      await work(signal);
    } catch (error) {
      const failure = signal.aborted ? null : failureOf(error);
      if (failure) {
        this.isIncomplete ||= failure.kind === "damage";
        this.#halt(
          failure.kind === "damage" ? "Stopped at damage" : failure.kind === "gone" ? "Disconnected" : "Failed",
        );
        if (failure.kind !== "gone" && failure.kind !== "signed-out") {
          this.#notices.fail(failure, () => this.#start());
        }
      }
    }
    if (!signal.aborted) {
      this.#showRunning(--this.#running);
    }
  }

  /** @param {number} scans */
  #showRunning(scans) {
    const isBusy = scans > 0 && !this.view.live;
    this.#progress.hidden = this.#stopButton.hidden = !isBusy;
    if (!isBusy) {
      this.#progress.removeAttribute("value");
    } else if (!this.#counted) {
      this.#status.textContent = "Searching…";
    }
  }

  /** @param {string} status */
  #halt(status) {
    this.cancel();
    this.#showRunning(0);
    this.#timeline.dropIfStale();
    if (!this.#counted || this.view.live) {
      this.#status.textContent = status;
    }
    this.#list.setEnd(null, this.#list.length > 0 && "There may be more records than these.");
  }

  #stop() {
    this.#halt("Stopped");
    const text = `${count(this.#list.length, "record")} had been found, and there may be more.`;
    this.#notices.set(
      "stopped",
      notice(
        "caution",
        "The search was stopped.",
        text,
        button("Go on", () => this.#start()),
      ),
    );
  }

  /**
   * @param {View} view
   * @param {Record<string, string>} more
   */
  #recordsOf(view, more) {
    return new URLSearchParams([
      ...selection(view),
      ...Object.entries({ decode: "true", "max-record-bytes": MAX_LISTED_BYTES, ...more }),
    ]);
  }

  /**
   * @param {AbortSignal} signal
   * @param {boolean} counts whether to start the timeline too, once the window is known
   */
  async #loadPage(signal, counts) {
    this.#list.setEnd(null, "Looking for records…");
    const position = this.#after ? { after: this.#after } : undefined;
    const end = await scan(
      "records",
      this.#recordsOf(this.view, { order: "time", "max-messages": String(PAGE), ...position }),
      signal,
      {
        start: (window) => {
          if (counts) {
            this.view = this.#after ? this.view : pinned(this.view, window);
            this.#run(() => this.#count(this.view, signal));
          }
        },
        records: (lines) => {
          const last = this.#list.append(lines);
          this.#after = `${last.ts}:${placeOf(last)}`;
        },
        warning: (message) => this.#notices.warn(message),
      },
    );
    this.isIncomplete ||= !end.exact || end.undecoded > 0;
    if (!end.exact) {
      this.#notices.incomplete(0);
    }
    if (end.records === PAGE) {
      const more = () => this.#run(() => this.#loadPage(signal, false));
      this.#list.setEnd(more, button("Load more", more));
    } else {
      this.#list.setEnd(
        null,
        this.#list.length > 0 ? `That is all: ${count(this.#list.length, "record")}.` : this.#nothingFound(),
      );
    }
  }

  #nothingFound() {
    const { from, to } = this.#span;
    const covered =
      from === null || to === null
        ? "These topics have no record with a time."
        : `These topics reach from ${time(from, this.#zone)} to ${time(to, this.#zone)}.`;
    const hint = this.view.filters.some(({ name }) => name === "contains")
      ? " Text is compared with the stored bytes, in the same case. An expression also finds enums and numbers."
      : "";
    return emptyState(
      "No records match",
      covered + hint,
      Boolean(this.view.from || this.view.to) && button("Search all time", () => go({ from: "", to: "" })),
    );
  }

  /**
   * Draws the timeline, and says how many records it has.
   * @param {View} view
   * @param {AbortSignal} signal
   */
  async #count(view, signal) {
    const { counts, from, to } = await countRecords(
      view,
      this.#span,
      signal,
      (bytes, estimate) => view.live || this.#showProgress(bytes, estimate),
    );
    /** @type {Interval[]} */
    const intervals = counts.intervals;
    this.#timeline.show(counts, from, to, this.#zone);
    counts.warnings.forEach((/** @type {string} */ message) => this.#notices.warn(message));
    this.#notices.gaps(counts.gaps, counts.unplaced_gaps, this.#zone);
    if (!counts.exact) {
      this.isIncomplete = true;
      this.#notices.incomplete(counts.unjudged);
    }
    if (!view.live) {
      this.#counted = true;
      const outside = total(intervals.filter((bar) => bar.to <= from || bar.from >= to)) + counts.untimed;
      this.#status.textContent =
        count(total(intervals) + counts.untimed, "record") + (outside > 0 ? `, ${outside} outside the chart` : "");
    }
  }

  /**
   * @param {number} bytes
   * @param {number} estimate
   */
  #showProgress(bytes, estimate) {
    const isKnown = bytes < estimate;
    this.#status.textContent = `Searching… ${size(bytes)}${isKnown ? ` of about ${size(estimate)}` : ""}`;
    if (isKnown) {
      this.#progress.value = bytes / estimate;
    } else {
      this.#progress.removeAttribute("value");
    }
  }

  /** @param {AbortSignal} signal */
  async #follow(signal) {
    // The archive may lag, or hold older times, so this starts just before its last record.
    const start = Math.floor(Math.min(Date.now(), this.#span.to ?? Date.now()) / 1000) * 1000;
    /** @param {number} millis */
    const since = (millis) => ({ ...this.view, from: exactTime(Math.max(0, millis), this.#zone), to: "" });
    const followed = since(start - LIVE_LEAD_MILLIS);
    this.view = { ...followed };
    /** @type {string[]} */
    let waiting = [];
    let received = 0;
    const show = () => {
      const isPaused = this.#list.length > 0 && !this.#list.isAtEnd();
      if (waiting.length > 0 && !isPaused) {
        this.#list.tail(waiting.splice(0), LIVE_ROWS);
      }
      this.#status.textContent = `Live: ${count(received, "record")}${isPaused ? ". The list waits until you scroll to its end." : ""}`;
    };
    this.#list.setEnd(
      null,
      `Watching for records with a time after ${time(start - LIVE_LEAD_MILLIS, this.#zone)}. The last ${LIVE_ROWS} are listed.`,
    );
    show();
    const timer = setInterval(show, 250);
    signal.addEventListener("abort", () => clearInterval(timer));
    this.#run(async () => {
      while (!signal.aborted) {
        const began = Date.now();
        const end = Math.min(began, Math.max(start, this.#timeline.range[1]));
        await this.#count(since(end - LIVE_TIMELINE_MILLIS + 1000), signal);
        await new Promise((resolve) => setTimeout(resolve, Math.max(2000, 5 * (Date.now() - began))));
      }
    });
    await scan("records", this.#recordsOf(followed, { follow: "true" }), signal, {
      records: (lines) => {
        received += lines.length;
        waiting = waiting.concat(lines).slice(-LIVE_ROWS);
      },
      warning: (message) => this.#notices.warn(message),
    });
  }
}
