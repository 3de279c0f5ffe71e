// Start-up.

function draw() {
  drawPicker();
  drawList();
  drawStage();
}

// The item in the address, or else what a reader came for: the newest proposal, or a report's first failure.
function selectSomething() {
  if (room.items.has(room.selected) || room.items.size === 0) return draw();
  const items = orderedItems();
  const failure = !data.live && items.find((item) => item.verdict !== "clear");
  select((room.items.get(Number(location.hash.slice(1))) || failure || items[0]).key);
}

function translatePage() {
  document.documentElement.lang = language;
  document.title = `Upgrade Airlock · ${t("title")}`;
  for (const element of document.querySelectorAll("[data-text]")) fill(element, t(element.dataset.text));
  for (const element of document.querySelectorAll("[data-label]")) element.ariaLabel = t(element.dataset.label);
  byId("search").placeholder = t("list.search");
  for (const link of byId("languages").children) {
    if (link.lang === language) link.ariaCurrent = "true";
    link.addEventListener("click", () => (link.hash = location.hash));
  }
}

// The token arrives in the fragment, which no request carries, and leaves the address bar at once.
function takeToken() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given) {
    sessionStorage.setItem("token", given);
    history.replaceState(null, "", location.pathname + location.search);
  }
  byId("token").value = sessionStorage.getItem("token") ?? "";
}

function listen() {
  byId("skip").addEventListener("click", (event) => {
    event.preventDefault();
    byId("stage").focus();
  });
  byId("replay").addEventListener("click", () => (replayedBlock() === null ? replay : select)(room.selected));
  byId("rows").addEventListener("keydown", moveAmongRows);
  byId("search").addEventListener("input", () => {
    listing.limit = PAGE;
    drawList();
  });
  byId("more").addEventListener("click", () => {
    listing.limit += PAGE;
    drawList();
    byId("rows").children[listing.limit - PAGE].firstElementChild.focus();
  });
  addEventListener("keydown", (event) => {
    if (event.target.matches("input") || event.ctrlKey || event.metaKey || event.altKey) return;
    if (/^[1-7]$/.test(event.key)) byId("cards").children[event.key - 1].firstElementChild.click();
  });
}

translatePage();
buildPicker();
buildFilters();
listen();
if (data.operator) {
  byId("operator").hidden = false;
  takeToken();
  addEventListener("hashchange", takeToken);
}
if (data.live) {
  showConnection("amber", t("source.connecting"));
  poll();
} else {
  showConnection("grey", t("source.report"));
  fill(byId("subject"), t("report.count", { count: data.items.length }));
  for (const item of data.items) room.items.set(item.key, item);
}
selectSomething();
