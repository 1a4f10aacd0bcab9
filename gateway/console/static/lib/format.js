// Values in words. A moment is an ISO string, a Date, or milliseconds since 1970.
import { h } from "./dom.js";

export const NOTHING = "–";
const UNITS = [["d", 86400], ["h", 3600], ["min", 60], ["s", 1]];
const orNothing = (format) => (value, ...rest) => (value === null || value === undefined ? NOTHING : format(value, ...rest));

export const time = orNothing((moment) => new Date(moment).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }));

export const clock = orNothing((moment) => new Date(moment).toLocaleTimeString());

/** "5 min ago", or "in 2 h". */
export const ago = orNothing((moment) => {
  const secs = (Date.now() - new Date(moment)) / 1000;
  if (Math.abs(secs) < 5) return "just now";
  const [unit, size] = UNITS.find(([, size]) => Math.abs(secs) >= size);
  const span = `${Math.floor(Math.abs(secs) / size)} ${unit}`;
  return secs > 0 ? `${span} ago` : `in ${span}`;
});

/** An element that says `ago`, with the full time as its tooltip. */
export const when = orNothing((moment) =>
  h("time", { datetime: new Date(moment).toISOString(), title: time(moment) }, ago(moment)),
);

/** From seconds: "340 ms", "2.5 s", "3 h 20 min". */
export const duration = orNothing((secs) => {
  if (secs < 0.9995) return `${Math.round(secs * 1000)} ms`;
  if (secs < 59.5) return `${Number(secs.toFixed(secs < 10 ? 1 : 0))} s`;
  const whole = Math.round(secs);
  const index = UNITS.findIndex(([, size]) => whole >= size);
  const [[unit, size], [smallUnit, smallSize]] = UNITS.slice(index);
  const rest = Math.floor((whole % size) / smallSize);
  return `${Math.floor(whole / size)} ${unit}${rest ? ` ${rest} ${smallUnit}` : ""}`;
});

/** From US dollars. A fraction of a cent keeps two figures. */
export const money = orNothing((usd) => {
  const digits = usd && Math.abs(usd) < 0.01 ? { maximumSignificantDigits: 2 } : {};
  return usd.toLocaleString("en-US", { style: "currency", currency: "USD", ...digits });
});

/** count(1200) is "1,200"; count(1, "turn") is "1 turn"; count(2, "reply", "replies") is "2 replies". */
export const count = orNothing((number, one, many = `${one}s`) =>
  one ? `${number.toLocaleString()} ${number === 1 ? one : many}` : number.toLocaleString(),
);

export const bytes = orNothing((size) => {
  const power = Math.min(3, Math.floor(Math.log2(size || 1) / 10));
  return `${Number((size / 1024 ** power).toFixed(1))} ${["B", "KiB", "MiB", "GiB"][power]}`;
});

/** "queue_full" is "Queue full". */
export const words = orNothing((name) => name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase()));
