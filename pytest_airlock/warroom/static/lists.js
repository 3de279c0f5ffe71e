// The attack picker and the list of proposals. Their buttons are updated in place, so they keep the focus.

const PAGE = 50;
const GROUP_TONES = { all: "blue", held: "amber", passed: "green", ejected: "red" };
const listing = { group: "all", limit: PAGE, rows: new Map() };

// A report keeps the order of the run. The live view has the newest first.
const orderedItems = () => [...room.items.values()].sort((a, b) => (data.live ? b.key - a.key : a.key - b.key));

function newestOfCard(name) {
  return [...room.items.values()].reduce((newest, item) => (item.proposal?.card === name && !(newest?.key > item.key) ? item : newest), null);
}

// A proposal that is still in the chamber is shown as it happens.
const isUnfolding = (item) => data.live && standingOf(item).group === "held";

function buildPicker() {
  fill(byId("cards"), data.cards.map(({ name, hostile }) => {
    const pick = () => {
      const item = newestOfCard(name);
      if (!item) return;
      (isUnfolding(item) ? select : replay)(item.key);
      revealStage();
    };
    const title = t(`card.${name}`);
    return el("li", { "data-tone": hostile ? "red" : "green", "data-card": name },
      el("button.card", { type: "button", onclick: pick }, el("strong", title), el("span.quiet", t(`card.${name}.about`)), el("span.action")),
      data.operator && el("button.propose",
        { type: "button", "aria-label": `${t("operator.propose")}: ${title}`, onclick: () => propose(name) }, t("operator.propose")));
  }));
}

function drawPicker() {
  byId("picker").hidden = !data.operator && ![...room.items.values()].some((item) => item.proposal?.card);
  for (const { dataset, firstElementChild: card } of byId("cards").children) {
    const item = newestOfCard(dataset.card);
    card.setAttribute("aria-disabled", !item);
    card.setAttribute("aria-current", item?.key === room.selected);
    refill(card.lastElementChild, cardAction(item));
  }
}

function cardAction(item) {
  if (!item) return t("picker.none");
  // Each test of a report starts from the same chain, so ids there do not tell proposals apart.
  if (!data.live) return t("replay.start");
  return t(isUnfolding(item) ? "picker.watch" : "picker.replay", { id: String(item.proposal.id) });
}

function buildFilters() {
  fill(byId("filters"), Object.entries(GROUP_TONES).map(([group, tone]) => {
    const onclick = () => {
      Object.assign(listing, { group, limit: PAGE });
      drawList();
    };
    return el("button", { type: "button", "data-group": group, "data-tone": tone, onclick }, el("strong"), t(`group.${group}`));
  }));
}

function drawList() {
  const all = orderedItems().map((item) => ({ item, standing: standingOf(item) }));
  const inGroup = (group) => all.filter(({ standing }) => group === "all" || standing.group === group);
  for (const button of byId("filters").children) {
    button.setAttribute("aria-pressed", button.dataset.group === listing.group);
    refill(button.firstElementChild, inGroup(button.dataset.group).length.toLocaleString(language));
  }

  const wanted = byId("search").value.trim().toLowerCase();
  const found = inGroup(listing.group).filter(({ item, standing }) => !wanted || searchText(item, standing).includes(wanted));
  const rows = new Map(found.slice(0, listing.limit).map(({ item, standing }) => [item.key, drawRow(item, standing)]));
  for (const [key, row] of listing.rows) if (!rows.has(key)) row.remove();
  let next = byId("rows").firstElementChild;
  for (const row of rows.values()) {
    if (row === next) next = row.nextElementSibling;
    else byId("rows").insertBefore(row, next);
  }
  listing.rows = rows;
  byId("no-rows").hidden = found.length > 0;
  byId("more").hidden = found.length <= listing.limit;
}

function searchText(item, { rule }) {
  return [item.proposal && `#${item.proposal.id}`, item.name, item.candidate, rule, rule && ruleName(rule)].join(" ").toLowerCase();
}

function drawRow(item, standing) {
  const row = listing.rows.get(item.key) ?? newRow(item.key);
  const button = row.firstElementChild;
  const [airlock, name, state] = button.children;
  button.dataset.tone = standing.tone;
  button.setAttribute("aria-current", item.key === room.selected);
  pose(airlock, standing);
  refill(name, titleOf(item));
  refill(state, inWords(standing));
  return row;
}

function newRow(key) {
  const onclick = () => {
    select(key);
    revealStage();
  };
  return el("li", el("button.row", { type: "button", onclick }, newAirlock(), el("span.name"), el("span.state")));
}

function moveAmongRows(event) {
  const row = event.target.closest("li");
  const { firstElementChild: Home, lastElementChild: End } = byId("rows");
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling, Home, End }[event.key];
  if (!next) return;
  event.preventDefault();
  next.firstElementChild.focus();
}
