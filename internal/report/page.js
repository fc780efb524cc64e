"use strict";
(() => {
  const byId = (id) => document.getElementById(id);

  const theme = byId("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement.dataset;
  const dark = () => (root.theme ? root.theme === "dark" : system.matches);
  const showTheme = () => theme.setAttribute("aria-pressed", dark());
  theme.addEventListener("click", () => {
    root.theme = dark() ? "light" : "dark";
    showTheme();
  });
  system.addEventListener("change", showTheme);
  showTheme();
  theme.hidden = false;

  const filters = byId("filters");
  if (!filters) return;
  const [search, state, severity] = ["search", "state", "severity"].map(byId);
  const cards = [...document.querySelectorAll(".finding")];
  const files = [...document.querySelectorAll(".file")];
  const entries = new Map([...document.querySelectorAll("#index a")].map((a) => [a.hash.slice(1), a.parentNode]));
  const texts = new Map();

  function matches(card, words) {
    if (state.value && !state.value.split(" ").includes(card.dataset.state)) return false;
    if (severity.value && severity.value !== card.dataset.severity) return false;
    if (words.length && !texts.has(card)) texts.set(card, card.textContent.toLowerCase());
    return words.every((word) => texts.get(card).includes(word));
  }

  function filter() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    let shown = 0;
    for (const card of cards) {
      card.hidden = entries.get(card.id).hidden = !matches(card, words);
      if (!card.hidden) shown++;
    }
    const narrowed = Boolean(words.length || state.value || severity.value);
    for (const file of files) file.hidden = narrowed && !file.querySelector(".finding:not([hidden])");
    byId("index").hidden = shown === 0;
    byId("count").value = `${shown} of ${cards.length} shown`;
  }

  function clear() {
    search.value = state.value = severity.value = "";
    filter();
  }

  function reveal(card) {
    if (card.hidden) clear();
    card.open = card.closest(".file").open = true;
    card.firstElementChild.focus({ preventScroll: true });
    card.scrollIntoView();
  }

  function step(by) {
    const visible = cards.filter((card) => !card.hidden);
    const at = visible.indexOf(document.activeElement.closest(".finding"));
    const next = at < 0 && by < 0 ? visible.at(-1) : visible[at + by];
    if (next) reveal(next);
  }

  function follow(hash) {
    const target = byId(hash.slice(1));
    if (target?.matches(".finding")) reveal(target);
  }

  filters.addEventListener("input", filter);
  addEventListener("hashchange", () => follow(location.hash));
  addEventListener("click", (event) => {
    // A link to where the page already points fires no hashchange.
    const link = event.target.closest("a");
    if (link?.hash === location.hash) follow(link.hash);
  });
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Escape") {
      clear();
      search.blur();
    } else if (event.key === "Enter" && event.target === search) step(1);
    else if (event.target.matches("input, select")) return;
    else if (event.key === "/") search.focus();
    else if (event.key === "j") step(1);
    else if (event.key === "k") step(-1);
    else return;
    event.preventDefault();
  });
  filters.hidden = false;
  filter();
  follow(location.hash);
})();
