// The selected item: its airlock, its replay and its verdict.

const EVENT_PAUSE_MS = 1100;
const BLOCK_PAUSE_MS = 280;
let drawnVerdict = null;

function select(key) {
  clearTimeout(room.replay?.timer);
  Object.assign(room, { selected: key, replay: null });
  history.replaceState(null, "", `#${key}`);
  // A new drawing, so that it does not glide over from the last proposal's pose.
  fill(byId("scene"), newAirlock());
  draw();
}

function replay(key) {
  select(key);
  const item = room.items.get(key);
  if (!isReplayable(item)) return;
  fill(byId("scene"), newAirlock());
  const blocks = replayBlocks(item);
  const advance = () => {
    const block = blocks.shift();
    const eventful = block < item.proposal.proposed_block || item.proposal.events.some((event) => event.block === block);
    room.replay = block === undefined
      ? { block: null }
      : { block, timer: setTimeout(advance, eventful ? EVENT_PAUSE_MS : BLOCK_PAUSE_MS) };
    draw();
  };
  advance();
}

const replayedBlock = () => room.replay?.block ?? null;

function emptyKey() {
  if (!data.live) return "empty.report";
  return room.head === null ? "source.connecting" : "empty.live";
}

function drawStage() {
  const item = room.items.get(room.selected);
  byId("replay").hidden = !isReplayable(item);
  if (!item) {
    refill(byId("stage-title"), t(emptyKey()));
    for (const id of ["phase", "replaying", "doors", "ruling"]) fill(byId(id));
    pose(fill(byId("scene"), newAirlock()).firstElementChild, { phase: "empty", lock: "locked", elapsed: 0 });
    fill(byId("verdict"), el("p.quiet", t("empty.about")));
    drawnVerdict = null;
    return;
  }
  const standing = standingOf(item, replayedBlock());
  const playing = replayedBlock() !== null;
  refill(byId("stage-title"), titleOf(item));
  refill(byId("phase"), el("span.chip", { "data-tone": standing.tone }, t(`phase.${standing.phase}`)));
  refill(byId("replaying"), room.replay && (playing ? t("replay.at", { block: replayedBlock() }) : t("replay.done")));
  refill(byId("replay"), t(playing ? "replay.stop" : "replay.start"));
  pose(byId("scene").firstElementChild, standing);
  refill(byId("doors"), doors(item, standing));
  refill(byId("ruling"), rulings(item, standing));
  drawVerdict(item, playing && !standing.veto && !standing.clearance);
}

// Drawn again only when something changed, which keeps open sections open and the focus where it is.
function drawVerdict(item, withheld) {
  const inputs = [item.key, withheld, item.judged, item.judgeable, judgements.get(item.key), standingOf(item).group];
  if (drawnVerdict?.every((input, position) => input === inputs[position])) return;
  drawnVerdict = inputs;
  const hadFocus = byId("verdict").contains(document.activeElement);
  fill(byId("verdict"), !withheld && (data.live ? liveVerdictView(item) : verdictView(item)));
  if (hadFocus) byId("stage").focus({ preventScroll: true });
}

function revealStage() {
  const { top } = byId("stage").getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) byId("stage").scrollIntoView();
}
