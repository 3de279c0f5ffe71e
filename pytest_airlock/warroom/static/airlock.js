// The drawing, and the words under it.

const newAirlock = () => byId("airlock").content.firstElementChild.cloneNode(true);

function pose(airlock, { phase, lock, elapsed }) {
  Object.assign(airlock.dataset, { phase, lock });
  airlock.style.setProperty("--elapsed", elapsed);
}

function door(key, tone, headline, detail) {
  return el("div", { "data-tone": tone }, el("dt", t(key)), el("dd", el("strong", headline), el("span.quiet", detail)));
}

// An event has no block if the node has lost its log.
const atBlock = (block, key = "block") => block !== null && t(key, { block });

function doors(item, standing) {
  const { phase, tone, lock, clearance, executed } = standing;
  if (!item.proposal) {
    return [
      door("door.outer", "grey", t("outer.unproposed"), atBlock(item.block)),
      door("door.chamber", tone, t(`phase.${phase}`), t(`depth.${item.depth}`)),
      door("door.inner", lock === "locked" ? "grey" : "green", t(lock === "locked" ? "inner.would_lock" : "inner.would_open")),
    ];
  }
  const { proposed_block: start, ready_block: ready } = item.proposal;
  const arriving = phase === "arriving";
  return [
    door("door.outer", arriving ? "grey" : "blue", t(arriving ? "outer.open" : "outer.proposed"), !arriving && atBlock(start)),
    door("door.chamber", arriving ? "grey" : tone, chamberWords(standing), t("chamber.ready", { count: ready - start, block: ready })),
    lock === "locked"
      ? door("door.inner", "grey", t("inner.locked"), t(standing.group === "held" ? "inner.needs" : "inner.never"))
      : door("door.inner", lock === "hand" ? "amber" : "green", t(clearanceKey(clearance)),
          executed ? atBlock(executed.block, "inner.executed") : atBlock(clearance.block)),
  ];
}

function chamberWords({ phase, group, remaining, veto }) {
  if (veto) return atBlock(veto.block, "chamber.ejected") || t("phase.vetoed");
  if (group === "lapsed") return t(`phase.${phase}`);
  return remaining ? t("blocks.left", { count: remaining }) : t("chamber.over");
}

// The decision: as the chain records it, or as the judge gave it when there is no proposal.
function rulings(item, { phase, group, tone, rule, veto, clearance, executed }) {
  const ruling = (tone, headline, note, pairs = []) =>
    el("div.ruling", { "data-tone": tone }, el("h3", headline), note && el("p", note), pairs.length > 0 && facts(pairs));
  const proof = (event) => [["fact.evidence", event.evidence_hash], ["fact.transaction", event.transaction]];
  const headline = rule ? `${ruleName(rule)} · ${ruleWords(rule)}` : t("veto.no_rule");

  if (!item.proposal) return rule && ruling(tone, headline);
  if (veto) {
    const note = [veto.by_hand && t("veto.hand"), clearance && t("veto.overrules")].filter(Boolean).join(" ");
    return ruling(tone, headline, note, proof(veto));
  }
  return [
    group === "lapsed" && ruling("grey", t(`phase.${phase}`), t(`lapsed.${phase}`)),
    clearance && ruling(
      clearance.by_hand ? "amber" : "green",
      t(clearanceKey(clearance)),
      clearance.by_hand && t(`${clearanceKey(clearance)}.note`),
      [...proof(clearance), ["fact.execution", executed?.transaction]],
    ),
  ];
}
