// Talks to the console's server. openapi.yaml describes the answers.

/**
 * @typedef {object} Topic
 * @property {string} topic
 * @property {number} partitions
 * @property {number | null} earliest_ts
 * @property {number | null} latest_ts
 * @property {number} records
 * @property {number} bytes
 * @property {number} gaps
 * @property {number} remote_only_offsets
 * @property {number} doubts
 * @property {number} damaged_ranges
 * @property {boolean} recreated
 */
/** @typedef {{topics: Topic[], store_options: string[], decoding_options: string[]}} Catalog */

/**
 * @typedef {object} Listeners
 * @property {(start: {from: number | null, to: number | null, bytes_estimate: number}) => void} [start]
 * @property {(bytesRead: number) => void} [progress]
 * @property {(message: string) => void} [warning]
 * @property {(lines: string[]) => void} [records] gets lines unparsed, since a live view drops most of a flood
 */

export class Failure extends Error {
  /**
   * @param {"gone" | "signed-out" | "refused" | "busy" | "damage" | "failed"} kind
   * @param {string} message
   */
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }
}

/** Is told when the server is gone or no longer knows this browser, whichever request finds it out. */
export const connection = new EventTarget();

/**
 * @param {"gone" | "signed-out"} kind
 * @param {string} message
 */
function lost(kind, message) {
  connection.dispatchEvent(new Event(kind));
  return new Failure(kind, message);
}

/**
 * Waits for the network. A request that was cancelled stays an AbortError.
 * @template Result
 * @param {Promise<Result>} step
 * @param {AbortSignal | null | undefined} signal
 */
async function overNetwork(step, signal) {
  try {
    return await step;
  } catch {
    signal?.throwIfAborted();
    throw lost("gone", "The connection to the console was lost.");
  }
}

/**
 * @param {string} path
 * @param {RequestInit} options
 */
async function request(path, options) {
  const response = await overNetwork(fetch(`/api/v1/${path}`, options), options.signal);
  if (response.ok) {
    return response;
  }
  const message = await response.json().then(
    (body) => String(body.error),
    () => `The server answered with ${response.status}.`,
  );
  if (response.status === 401 || response.status === 502) {
    throw lost(response.status === 401 ? "signed-out" : "gone", message);
  }
  throw new Failure(response.status === 400 ? "refused" : response.status === 429 ? "busy" : "failed", message);
}

/**
 * Trades the token for a cookie.
 * @param {string} token
 */
export async function signIn(token) {
  await request("session", { method: "POST", headers: { Authorization: `Bearer ${token.replace(/[^!-~]/g, "")}` } });
}

/**
 * @param {string} path
 * @param {AbortSignal} [signal]
 * @param {(text: string) => any} parse
 */
export async function getJson(path, signal, parse = JSON.parse) {
  return parse(await overNetwork((await request(path, { signal })).text(), signal));
}

/**
 * Runs a scan, and returns its last line. A stream that ends without one has failed.
 * @param {"records" | "timeline"} endpoint
 * @param {URLSearchParams} parameters
 * @param {AbortSignal} signal
 * @param {Listeners} listeners
 * @returns {Promise<any>}
 */
export async function scan(endpoint, parameters, signal, listeners) {
  const response = await request(`${endpoint}?${parameters}&events=true`, { signal });
  const reader = (response.body ?? new Blob().stream()).pipeThrough(new TextDecoderStream()).getReader();
  /** @type {string[]} */
  let unfinished = [];
  let end = null;
  for (;;) {
    const { done, value } = await overNetwork(reader.read(), signal);
    signal.throwIfAborted();
    if (done) {
      if (end === null) {
        throw lost("gone", "The answer was cut short.");
      }
      return end;
    }
    const lines = value.split("\n");
    unfinished.push(lines[0]);
    if (lines.length > 1) {
      lines[0] = unfinished.join("");
      unfinished = lines.splice(-1);
      end = dispatch(lines, listeners) ?? end;
    }
  }
}

/**
 * Passes lines on, and returns the last of the scan if it is among them.
 * @param {string[]} lines
 * @param {Listeners} listeners
 */
function dispatch(lines, listeners) {
  /** @param {string} line */
  const isRecord = (line) => !line.startsWith('{"event":') || line.startsWith('{"event":"large"');
  const events = lines.filter((line) => !isRecord(line)).map((line) => JSON.parse(line));
  events.filter(({ event }) => event === "start").forEach((start) => listeners.start?.(start));
  if (events.length < lines.length) {
    listeners.records?.(lines.filter(isRecord));
  }
  for (const line of events) {
    if (line.event === "progress") {
      listeners.progress?.(line.bytes_read);
    } else if (line.event === "warning") {
      listeners.warning?.(line.message);
    } else if (line.event === "error") {
      throw new Failure(line.damage ? "damage" : "failed", line.message);
    }
  }
  return events.find(({ event }) => event === "end");
}

/**
 * A failure to show, or null for a request that was cancelled. Anything else is a bug, and is thrown on.
 * @param {unknown} error
 */
export function failureOf(error) {
  if (error instanceof Failure) {
    return error;
  }
  if (error instanceof DOMException && error.name === "AbortError") {
    return null;
  }
  throw error;
}
