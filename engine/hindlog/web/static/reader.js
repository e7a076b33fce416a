// Scrolling, keys and loading on demand. Without this file, every link here still leads to a page.
"use strict";

const stream = document.querySelector(".stream");

async function fetchPage(link) {
  const response = await fetch(link.href);
  if (!response.ok) throw new Error(response.statusText);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

// A link with `data-replaces` swaps its surroundings for their fuller form on the page that it leads to.
async function expand(link) {
  const fuller = (await fetchPage(link)).querySelector(link.dataset.replaces);
  link.closest(link.dataset.replaces)?.replaceWith(fuller);
}

document.addEventListener("click", (click) => {
  const link = click.target.closest("a[data-replaces]");
  if (!link || click.ctrlKey || click.metaKey || click.shiftKey) return;
  click.preventDefault();
  expand(link).catch(() => location.assign(link.href));
});
for (const link of document.querySelectorAll("a[data-at-once]")) expand(link).catch(() => {});

function firstInView() {
  return [...stream.querySelectorAll(".event")].find((event) => event.getBoundingClientRect().bottom > 80);
}

// A run of events that a page's edge divided is one run again.
function joinRuns() {
  for (const run of stream.querySelectorAll(".run + .run")) {
    const before = run.previousElementSibling;
    if (before.dataset.run !== run.dataset.run) continue;
    before.append(...run.querySelectorAll(":scope > .event"));
    run.remove();
  }
}

async function extend(edge) {
  const page = (await fetchPage(edge)).querySelector(".stream");
  page.querySelector(`.edge[rel=${edge.rel === "next" ? "prev" : "next"}]`)?.remove();
  const anchor = firstInView();
  const top = anchor?.getBoundingClientRect().top;
  edge.replaceWith(...page.children);
  joinRuns();
  if (anchor) scrollBy(0, anchor.getBoundingClientRect().top - top);
  watchEdges();
}

const edges = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (!isIntersecting) continue;
      edges.unobserve(target);
      extend(target).catch(() => {}); // The link stays, and a click on it shows what went wrong.
    }
  },
  { rootMargin: "1200px 0px" },
);
const watched = new WeakSet();

function watchEdges() {
  for (const edge of stream.querySelectorAll(".edge")) {
    if (!watched.has(edge)) edges.observe(edge);
    watched.add(edge);
  }
}

function step(selector, direction) {
  const events = [...stream.querySelectorAll(selector)];
  if (!events.length) return;
  const line = parseFloat(getComputedStyle(events[0]).scrollMarginTop);
  const beyond = (event) => (event.getBoundingClientRect().top - line) * direction > 2;
  const target = direction > 0 ? events.find(beyond) : events.findLast(beyond);
  if (target) target.scrollIntoView();
  else scrollBy(0, direction * stream.offsetHeight);
}

function toggleFolds() {
  const anchor = firstInView();
  const top = anchor?.getBoundingClientRect().top;
  const folds = [...stream.querySelectorAll("details")];
  const open = folds.some((fold) => !fold.open);
  for (const fold of folds) fold.open = open;
  if (anchor) scrollBy(0, anchor.getBoundingClientRect().top - top);
}

function toggleFullscreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else document.documentElement.requestFullscreen?.();
}

const KEYS = {
  ArrowRight: () => scrollBy(0, innerHeight - 120),
  ArrowLeft: () => scrollBy(0, 120 - innerHeight),
  j: () => step(".event", 1),
  k: () => step(".event", -1),
  n: () => step(".event.prompt", 1),
  p: () => step(".event.prompt", -1),
  g: () => document.querySelector("#start")?.click(),
  G: () => document.querySelector("#end")?.click(),
  o: toggleFolds,
  f: toggleFullscreen,
};

if (stream) {
  document.addEventListener("keydown", (press) => {
    if (press.ctrlKey || press.metaKey || press.altKey || press.target.closest("input")) return;
    if (!Object.hasOwn(KEYS, press.key)) return;
    press.preventDefault();
    KEYS[press.key]();
  });
  for (const tool of document.querySelectorAll(".tools [hidden]")) tool.hidden = false;
  document.querySelector("#fullscreen")?.addEventListener("click", toggleFullscreen);
  // The address's fragment misses when its seq has no row.
  stream.querySelector(".focus")?.scrollIntoView();
  addEventListener("load", watchEdges);
}
