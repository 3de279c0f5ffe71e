// One verdict in full: the JSON object of docs/reports.md.

const CHANGE_TONES = { added: "green", changed: "amber", removed: "red", unchanged: "grey" };
// Steps of the golden angle keep the hues of one verdict's addresses far apart.
const HUE_STEP = 137.5;
const hues = new Map();

function verdictView(report) {
  hues.clear();
  const waiverWords = ({ rule, function: name, reason }) => `${ruleName(rule)}${name ? ` · ${name}` : ""}: ${reason}`;
  return [
    report.findings.map((finding) => findingView(finding, report)),
    report.verdict === "clear" && section("clear.title", el("p.quiet", t("clear.caveat"))),
    listed("waived", report.waived.map(({ waiver, finding }) => `${waiverWords(waiver)} (${finding.summary})`)),
    listed("unused_waivers", report.unused_waivers.map(waiverWords)),
    report.coverage && coverageView(report.coverage),
    listed("notes", report.notes),
    report.checked.length > 0 && section("checked", el("ul.chips", report.checked.map(ruleChip))),
    listed("unchecked", report.unchecked),
    section("about", facts([
      ["fact.candidate", report.candidate],
      ["fact.proxy", report.proxy],
      ["fact.chain", report.chain_id],
      ["fact.block", report.block],
      ["fact.data", report.data !== "0x" && report.data],
      ["fact.depth", report.depth],
      ["fact.on_chain", report.on_chain],
      ["fact.reproduce", report.reproduce],
    ])),
  ];
}

const section = (key, ...children) => el("section.section", el("h3", t(key)), children);
const listed = (key, lines) => lines.length > 0 && section(key, english("ul.lines", lines.map((line) => el("li", line))));
const ruleChip = (rule) => el("li.chip", { "data-tone": "grey", title: ruleWords(rule) }, ruleName(rule));

function table(selector, headings, rows) {
  const head = el("thead", el("tr", headings.map((key) => el("th", { scope: "col" }, t(key)))));
  return el(selector, head, el("tbody", rows.map((cells) => el("tr", cells.map((cell) => el("td", cell))))));
}

function findingView(finding, report) {
  const { rule, witness, changes, forced_guard: guard } = finding;
  const repeated = witness.some((step) => JSON.stringify(step.changes) === JSON.stringify(changes));
  return el("section.finding", { "data-tone": ruleNumber(rule) === "R6" ? "amber" : "red" },
    el("div.heading",
      el("h3", t(witness.length ? "finding.witness" : "finding.title")),
      el("span.chip", { title: ruleWords(rule) }, ruleName(rule)),
      finding.function && el("code", finding.function),
      finding.replayed && !guard && el("span.chip", { "data-tone": "grey" }, t("finding.replayed"))),
    rule !== report.rule && el("p.quiet", ruleWords(rule)),
    english("p", marked(finding.summary)),
    guard && el("p.notice", { "data-tone": "amber" }, t("finding.forced"), " ", english("span", guard)),
    finding.source.map(({ path, line, text }) => el("div.source", el("code.quiet", `${path}:${line}`), el("code", text.trim()))),
    witness.length > 0 && el("ol.witness", witness.map((step) => stepView(step, report.proxy))),
    !repeated && changesView(changes));
}

function stepView(step, proxy) {
  const [name, types] = step.function.split("(");
  const decoded = step.arguments.length > 0 || types === ")";
  const conditions = [
    step.setup.map(({ reason, address }) => t("step.given", { what: address === proxy ? reason : `${reason} (${address})` })),
    proxy && step.to !== proxy && t("step.to", { address: step.to }),
    step.value !== "0" && t("step.value", { value: step.value }),
    step.origin && t("step.origin", { address: step.origin }),
    Object.entries(step.context).map(([name, value]) => t("step.when", { name, value })),
  ];
  return el("li",
    el("p", english("strong", step.role), " ", el("code.quiet", marked(step.caller)), " ",
      step.reverts && el("span.chip", t("step.reverts"))),
    el("code.call", el("strong", name), decoded ? marked(`(${step.arguments.join(", ")})`) : ` ${step.data}`),
    [...new Set(conditions.flat())].filter(Boolean).map((condition) => el("p.quiet", marked(condition))),
    changesView(step.changes));
}

function changesView(changes) {
  const rows = changes.map(({ what, before, after }) => {
    const counted = [before, after].every((value) => /^(0|[1-9]\d{0,77})$/.test(value));
    const shown = (value) => el("code", counted ? BigInt(value).toLocaleString(language) : marked(value));
    const moved = counted && (BigInt(after) - BigInt(before)).toLocaleString(language, { signDisplay: "exceptZero" });
    return [english("code", marked(what)), shown(before), shown(after), moved && el("code", moved)];
  });
  return rows.length > 0 && table("table.changes", ["change.what", "change.before", "change.after", "change.by"], rows);
}

// Each address gets a dot in a colour of its own, so that the eye can follow one account through a witness.
function marked(text) {
  return visible(text).split(/\b(0x[0-9a-fA-F]{40})\b/).map((part, position) => {
    if (position % 2 === 0) return part;
    if (!hues.has(part)) hues.set(part, 250 + hues.size * HUE_STEP);
    const address = el("span.address", part);
    address.style.setProperty("--hue", hues.get(part));
    return address;
  });
}

function coverageView({ executions, branches, covered, left, functions }) {
  const functionTable = (shown) => shown.length > 0 && table(
    "table.functions",
    ["function.name", "function.change", "function.coverage"],
    shown.map((each) => [
      el("code", each.name),
      el("span.chip", { "data-tone": CHANGE_TONES[each.change] }, t(`function.${each.change}`)),
      each.branches > 0 && meter(each.covered, each.branches),
    ]),
  );
  const thoseThatAre = (change) => functions.filter((each) => each.change === change);
  const unchanged = thoseThatAre("unchanged");
  const reasons = Object.entries(left).filter(([, count]) => count).map(([reason, count]) => `${count} ${reason}`);
  return section("coverage",
    el("p.quiet", t("coverage.total", { executions, covered, branches }), " ",
      reasons.length > 0 && [t("coverage.left"), " ", english("span", reasons.join(", "))]),
    functionTable(["added", "removed", "changed"].flatMap(thoseThatAre)),
    unchanged.length > 0 &&
      el("details", el("summary", t("coverage.unchanged", { count: unchanged.length })), functionTable(unchanged)));
}

function meter(covered, branches) {
  const bar = el("span.bar");
  bar.style.setProperty("--share", `${(100 * covered) / branches}%`);
  return el("span.meter", bar, el("span.count", `${covered} / ${branches}`));
}
