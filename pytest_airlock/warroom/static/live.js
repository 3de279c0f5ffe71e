// Talking to `airlock serve`. A report never runs any of this.

const POLL_MS = 700;
const POLL_TIMEOUT_MS = 8000;
const feed = { cursor: "", awaited: null, proposing: false };
// By item key: {pending}, {error} or {report, local}.
const judgements = new Map();

async function ask(path, options) {
  const response = await fetch(path, options);
  const body = await response.json();
  if (!response.ok) throw Object.assign(new Error(body.error), { status: response.status });
  return body;
}

async function poll() {
  const state = await ask(`/api/state?cursor=${feed.cursor}`, { signal: AbortSignal.timeout(POLL_TIMEOUT_MS) }).catch(() => null);
  setTimeout(poll, POLL_MS);
  if (!state) return showConnection("red", t("source.lost"), t("trouble.server"));

  if (state.complete) {
    room.items.clear();
    judgements.clear();
  }
  for (const item of state.items) {
    // After a reorg the same id can be another proposal.
    if (room.items.get(item.key)?.digest !== item.digest) judgements.delete(item.key);
    room.items.set(item.key, item);
  }
  const moved = state.complete || state.items.length > 0 || state.head !== room.head;
  feed.cursor = state.cursor;
  room.head = state.head;
  if (state.subject) showSubject(state.subject);
  if (state.trouble) showConnection("red", t("source.lost"), `${t("trouble.chain")} ${state.trouble}`);
  else if (state.head === null) showConnection("amber", t("source.connecting"));
  else showConnection("green", t("source.live", { block: state.head }));

  if (!showAwaited() && moved) selectSomething();
}

function showConnection(tone, words, trouble) {
  byId("source").dataset.tone = tone;
  refill(byId("source"), words);
  refill(byId("trouble"), trouble);
}

function showSubject({ name, symbol, proxy, chain_id: chain, paused, wired, gap }) {
  const token = name && [el("bdi", name), symbol && [" (", el("bdi", symbol), ")"], " · "];
  refill(byId("subject"), token, proxy && [el("code", { title: proxy }, shortened(proxy)), " · "], t("chain", { chain: String(chain) }));
  const cautions = [paused && t("caution.paused"), !wired && t("caution.unwired"), gap && `${t("caution.gap")} ${gap}`];
  refill(byId("caution"), cautions.filter(Boolean).join(" "));
}

function showAwaited() {
  if (!room.items.has(feed.awaited)) return false;
  select(feed.awaited);
  revealStage();
  feed.awaited = null;
  return true;
}

async function propose(card) {
  if (feed.proposing) return;
  setProposing(true);
  fill(byId("refusal"));
  try {
    const headers = { Authorization: `Bearer ${encodeURIComponent(byId("token").value.trim())}` };
    feed.awaited = (await ask(`/api/cards/${card}`, { method: "POST", headers })).id;
    showAwaited();
  } catch (error) {
    fill(byId("refusal"), error.status === 401 ? t("operator.bad_token") : `${t("operator.failed")} ${error.message}`);
  }
  setProposing(false);
}

function setProposing(proposing) {
  feed.proposing = proposing;
  for (const button of document.querySelectorAll(".propose")) button.setAttribute("aria-disabled", proposing);
}

async function loadJudgement(key, method) {
  judgements.set(key, { pending: true });
  queueMicrotask(drawStage);
  judgements.set(key, await ask(`/api/verdicts/${key}`, { method }).catch((error) => ({ error: error.message })));
  drawStage();
}

function liveVerdictView(item) {
  if (item.judged && !judgements.has(item.key)) loadJudgement(item.key, "GET");
  const { pending, error, report, local } = judgements.get(item.key) ?? {};
  if (pending) return el("p.notice", { role: "status" }, t(item.judged ? "local.loading" : "local.judging"));
  // The airlock above shows what became of it, and stays current.
  if (report) return [local && localNotice(item, report), verdictView({ ...report, on_chain: null })];
  return item.judgeable && section("local.title",
    el("p.quiet", t("local.why")),
    error && el("p.notice", { "data-tone": "red", role: "alert" }, t("local.failed"), " ", english("span", error)),
    el("button", { type: "button", id: "judge", onclick: () => loadJudgement(item.key, "POST") }, t("local.judge")));
}

function localNotice(item, report) {
  const recorded = item.proposal.events.find((event) => ["cleared", "vetoed"].includes(event.kind) && !event.by_hand);
  const differs = recorded?.transaction && recorded.rule !== report.rule;
  return el("p.notice", { id: "local", "data-tone": differs ? "amber" : "blue" },
    el("strong", t("local.label")), " ", t("local.note"), " ", differs && el("strong", t("local.differs")));
}
