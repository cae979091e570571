// Every text from a model or a user enters the page as a text node, never as markup.
"use strict";

const STEP = 100; // rows drawn at a time
const FOLDED = new Set(["data", "prompt", "reply", "probes"]);
const LINE_CLASSES = {
  diff: [["+", "added"], ["-", "removed"], ["@@", "quiet"]],
  findings: [["FATAL", "removed"], ["WARNING", "flagged"], ["PASS", "quiet"]],
  code: [],
};

const byId = (id) => document.getElementById(id);
const filters = byId("filters");
const dialog = byId("story");
const selects = [...filters.querySelectorAll("select")];
const outcomeWords = Object.fromEntries([...filters.elements.outcome].map((o) => [o.value, o.text]));
const items = readIndex();
let matching = [];
let current = null;

function readIndex() {
  const { cells, fields, items } = JSON.parse(byId("index").textContent);
  return items.map((values, number) => {
    const item = Object.fromEntries(fields.map((field, place) => [field, values[place]]));
    Object.assign(item, cells[item.cell], { number, edition: String(cells[item.cell].edition) });
    item.name = item.repeat === null ? item.id : `${item.id} (repeat ${item.repeat})`;
    const words = [item.id, item.model, item.ablation, item.family, item.status, item.outcome, ...item.events];
    item.words = [...words, outcomeWords[item.outcome]].join(" ").toLowerCase();
    return item;
  });
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const dot = (item) => element("i", `dot fill-${item.outcome}`);

// ---- The list

function fillSelects() {
  for (const select of selects) {
    if (select.length === 1) {
      const values = [...new Set(items.flatMap((item) => item[select.name]))].filter(Boolean);
      if (select.name !== "model" && select.name !== "ablation") values.sort();
      select.append(...values.map((value) => new Option(value, value)));
    }
    select.hidden = select.length < (select.name === "events" ? 2 : 3);
  }
}

function applyFilters() {
  const chosen = selects.filter((select) => select.value).map((select) => [select.name, select.value]);
  const search = filters.elements.search.value.trim();
  const words = search.toLowerCase().split(/\s+/);
  const has = (item, [key, value]) => (key === "events" ? item.events.includes(value) : item[key] === value);
  const found = items.filter(
    (item) => chosen.every((pair) => has(item, pair)) && words.every((word) => item.words.includes(word)),
  );
  // Ids are often small numbers, so the one typed comes before those that merely contain it.
  matching = [...found.filter((item) => item.id === search), ...found.filter((item) => item.id !== search)];
  byId("count").value = `${matching.length.toLocaleString("en")} of ${items.length.toLocaleString("en")}`;
  byId("rows").replaceChildren();
  drawMore();
}

function drawMore() {
  const drawn = byId("rows").childElementCount;
  byId("rows").append(...matching.slice(drawn, drawn + STEP).map(listRow));
  byId("more").hidden = drawn + STEP >= matching.length;
}

function listRow(item) {
  const row = element(
    "tr", "",
    element("td", "", element("button", "link", item.name)),
    element("td", "", item.model),
    element("td", "", item.ablation),
    element("td", "", dot(item), outcomeWords[item.outcome]),
    element("td", "", item.status),
    element("td", "number", item.objective),
    element("td", "number", item.reference),
    element("td", "number", item.tokens?.toLocaleString("en") ?? ""),
    element("td", "", ...item.events.map((event) => element("span", "tag", event))),
  );
  row.onclick = () => openItem(item);
  return row;
}

function setFilters(wanted) {
  for (const field of [filters.elements.search, ...selects]) field.value = wanted[field.name] ?? "";
  applyFilters();
}

function showEdition(number) {
  for (const tab of byId("editions").children) tab.setAttribute("aria-pressed", tab.value === number);
  for (const part of document.querySelectorAll(".edition")) part.hidden = part.dataset.number !== number;
  setFilters({ edition: number });
}

// ---- One item's story

async function readStory(item) {
  const bytes = Uint8Array.from(atob(byId(`bundle-${item.bundle}`).textContent), (c) => c.charCodeAt(0));
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const { text, stories } = await new Response(unpacked).json();
  const lines = text.split("\n");
  return stories[item.place].map(([kind, tone, title, lead, numbers]) => (
    { kind, tone, title, lead, lines: numbers.map((number) => lines[number]) }
  ));
}

function partView({ kind, tone, title, lead, lines }) {
  const view = element("details", `part ${kind} ${tone}`, element("summary", "", title));
  view.open = !FOLDED.has(kind);
  if (lead) view.append(element("p", "lead", lead));
  if (!lines.some(Boolean)) return view;
  const body = view.appendChild(element("pre", ""));
  const classes = LINE_CLASSES[kind];
  if (!classes) body.append(lines.join("\n"));
  for (const line of classes ? lines : []) {
    body.append(element("span", classes.find(([start]) => line.startsWith(start))?.[1], `${line}\n`));
  }
  return view;
}

// The same problem under every model and ablation.
function siblingViews(item) {
  const siblings = items.filter((other) => other.bundle === item.bundle);
  if (siblings.length < 2) return [];
  return [...new Set(siblings.map((other) => other.model))].flatMap((model) => {
    const buttons = siblings.filter((other) => other.model === model).map((other) => {
      const button = element("button", "", dot(other), other.ablation, other.repeat === null ? "" : ` #${other.repeat}`);
      button.title = outcomeWords[other.outcome];
      button.setAttribute("aria-pressed", other === item);
      button.onclick = () => openItem(other);
      return button;
    });
    return [element("span", "", model), element("div", "", ...buttons)];
  });
}

async function openItem(item) {
  current = item;
  const parts = await readStory(item);
  if (current !== item) return;
  const answer = item.status ? ` (${item.status}): objective ${item.objective}, reference ${item.reference}` : "";
  byId("story-title").replaceChildren(item.name, element("small", "", `${item.model}, ${item.ablation}`));
  byId("verdict").replaceChildren(dot(item), element("b", "", outcomeWords[item.outcome]), answer);
  byId("siblings").replaceChildren(...siblingViews(item));
  byId("parts").replaceChildren(...parts.map(partView));
  byId("previous").disabled = !neighbour(-1);
  byId("next").disabled = !neighbour(1);
  if (!dialog.open) dialog.showModal();
  byId("parts").scrollTop = 0;
  history.replaceState(null, "", `#item-${item.number}`);
}

function neighbour(step) {
  const place = matching.indexOf(current);
  return place < 0 ? undefined : matching[place + step];
}

function openLinked() {
  const item = items[location.hash.match(/^#item-(\d+)$/)?.[1]];
  if (item) openItem(item);
}

// ---- Wiring

filters.oninput = applyFilters;
filters.onsubmit = (event) => event.preventDefault();
filters.onreset = () => setFilters({});
byId("more").onclick = drawMore;
byId("close").onclick = () => dialog.close();
byId("previous").onclick = () => openItem(neighbour(-1));
byId("next").onclick = () => openItem(neighbour(1));
dialog.onclose = () => history.replaceState(null, "", location.href.split("#")[0]);
dialog.onmousedown = (event) => event.target === dialog && dialog.close();
document.onkeydown = (event) => {
  if (dialog.open) ({ ArrowLeft: byId("previous"), ArrowRight: byId("next") })[event.key]?.click();
};
for (const tab of byId("editions").children) tab.onclick = () => showEdition(tab.value);
for (const button of document.querySelectorAll("button[data-edition]")) {
  button.onclick = () => {
    setFilters(button.dataset);
    byId("items").scrollIntoView();
  };
}
fillSelects();
showEdition("0");
addEventListener("DOMContentLoaded", openLinked);
addEventListener("hashchange", openLinked);
