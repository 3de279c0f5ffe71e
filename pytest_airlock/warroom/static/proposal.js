// Where an item stands. An item is a verdict's JSON object, or in the live view just its name and proposal.

const room = { items: new Map(), head: null, selected: null, replay: null };

const PHASES = {
  arriving: { tone: "blue", group: "held" },
  cooling: { tone: "blue", group: "held" },
  waiting: { tone: "amber", group: "held" },
  ready: { tone: "green", group: "passed" },
  executed: { tone: "green", group: "passed" },
  vetoed: { tone: "red", group: "ejected" },
  void: { tone: "grey", group: "lapsed" },
  expired: { tone: "grey", group: "lapsed" },
  // A verdict on a candidate that nobody proposed.
  clear: { tone: "green", group: "passed" },
  veto: { tone: "red", group: "ejected" },
  undecided: { tone: "amber", group: "held" },
};

const headOf = (item) => room.head ?? item.proposal.head;

// As of block `at`, which only a replay gives.
function standingOf(item, at = null) {
  if (!item.proposal) {
    const lock = item.verdict === "clear" ? "oracle" : "locked";
    return { phase: item.verdict, ...PHASES[item.verdict], lock, elapsed: 0, rule: item.rule };
  }
  const head = at ?? headOf(item);
  const { ready_block: ready, events } = item.proposal;
  const past = (kind) => events.filter((event) => event.kind === kind && event.block <= head);
  const decisive = (kind) => past(kind).find((event) => !event.by_hand) ?? past(kind)[0];
  const [veto, executed] = [decisive("vetoed"), decisive("executed")];
  const clearance = decisive("cleared") ?? decisive("seconded");
  const lapsed = at === null && item.proposal.lapsed;

  const start = item.proposal.proposed_block;
  const remaining = Math.max(ready - Math.max(past("vetoed")[0]?.block ?? head, start), 0);
  let phase = clearance ? "ready" : "waiting";
  if (remaining) phase = "cooling";
  if (lapsed) phase = lapsed;
  if (executed) phase = "executed";
  if (veto) phase = "vetoed";
  if (head < start) phase = "arriving";

  let lock = "locked";
  if (clearance && !veto && !lapsed) lock = clearance.by_hand ? "hand" : "oracle";
  const elapsed = 1 - remaining / (ready - start);
  return { phase, ...PHASES[phase], lock, elapsed, remaining, clearance, veto, executed, rule: veto?.rule };
}

function inWords(standing) {
  const { phase, remaining, rule, clearance, veto } = standing;
  const parts = [
    phase === "cooling" ? t("blocks.left", { count: remaining }) : t(`phase.${phase}`),
    rule && ruleName(rule),
    clearance?.by_hand && !veto && t(clearanceKey(clearance)),
  ];
  return parts.filter(Boolean).map((part, position) => [position > 0 && " · ", el("span", part)]);
}

function clearanceKey(clearance) {
  if (clearance.kind === "seconded") return "cleared.seconded";
  return clearance.by_hand ? "cleared.hand" : "cleared.oracle";
}

const titleOf = (item) => [item.proposal && el("span.number", `#${item.proposal.id}`), el("bdi", item.name)];

const isReplayable = (item) => item?.proposal?.events.every((event) => event.block !== null);

// The blocks that a replay stops at: every event, and a few between them.
function replayBlocks(item) {
  const { proposed_block: start, ready_block: ready, events } = item.proposal;
  const vetoed = events.find((event) => event.kind === "vetoed");
  const end = Math.min(vetoed?.block ?? ready, ready, headOf(item));
  const between = Array.from({ length: 11 }, (_, step) => start + Math.round(((end - start) * step) / 10));
  return [...new Set([start - 1, ...between, ...events.map((event) => event.block)])].sort((a, b) => a - b);
}
