// The question's side: its candidates, and the boxes in which to give another value.

import { $, button, counted, h } from "./common.js";
import { closeUp, goToFirst, whenWordsAreSelected } from "./viewer.js";

const panel = $("question");
const COUNT_KEYS = "abcd";
const LONGEST_COMPARED = 3000; // Characters.
const NONE = { value: "Not in the document", row: "No such row", missing: "No row is missing", count: "No rows" };
const ASKS = { row: "Does this row belong in the list?", count: "How many rows are there?", missing: "Is any row missing?" };
const GIVEN = { unclear: "the document does not tell", skipped: "skipped", passed: "passed over" };

export function put(...parts) {
  whenWordsAreSelected(() => {});
  panel.replaceChildren(...h("div", parts).childNodes);
  panel.focus({ preventScroll: true });
  panel.scrollTop = 0;
}

/** The positions in `own` that lie outside a longest common subsequence with `other`. */
function unshared(own, other) {
  const longest = Array.from({ length: own.length + 1 }, () => new Uint16Array(other.length + 1));
  for (let i = own.length - 1; i >= 0; i--)
    for (let j = other.length - 1; j >= 0; j--)
      longest[i][j] = own[i] === other[j] ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
  const found = [];
  for (let [i, j] = [0, 0]; i < own.length; ) {
    if (own[i] === other[j]) [i, j] = [i + 1, j + 1];
    else if (j < other.length && longest[i][j + 1] > longest[i + 1][j]) j++;
    else found.push(i++);
  }
  // To underline most of a value says nothing.
  return 3 * longest[0][0] >= 2 * Math.min(own.length, other.length) ? found : [];
}

/** A value, with what sets it apart from those of `others` that are like it underlined. */
function valueOf(text, others = []) {
  if (text === null || !text.trim()) return h("i.none", text === null ? "none" : "blank text");
  const [letters, runs] = [[...text], []];
  const rivals = others.filter((each) => each && each !== text && each.length + text.length < LONGEST_COMPARED);
  const apart = new Set(rivals.flatMap((each) => unshared(letters, [...each])));
  letters.forEach((letter, at) => {
    if (runs.at(-1)?.isApart === apart.has(at)) runs.at(-1).text += letter;
    else runs.push({ text: letter, isApart: apart.has(at) });
  });
  return h("span.text", { dir: "auto" }, runs.map((run) => (run.isApart ? h("u", run.text) : run.text)));
}

/** `lineItems[].unit_price` as "line items › unit price". */
const inWords = (path) =>
  path
    .replace(/\[\]/g, "")
    .replace(/([a-z])([A-Z])(?=[a-z])/g, (_, before, first) => `${before} ${first.toLowerCase()}`)
    .replace(/_/g, " ")
    .split(".");

function heading(question) {
  const [names, { given, row }] = [inWords(question.field), question];
  return [
    given && h("p.given", `${given.who} answered: `, GIVEN[given.action] ?? valueOf(given.text)),
    h("h1", { title: question.key[1] }, names.length > 1 && h("small", `${names.slice(0, -1).join(" › ")} › `), names.at(-1)),
    question.description && h("p.description", { dir: "auto" }, question.description),
    row.length > 0 && h("dl.context", row.map(([name, text]) => h("div", h("dt", inWords(name).join(" ")), h("dd", valueOf(text))))),
    question.kind === "value" && closeUp,
    ASKS[question.kind] && h("h2", question.kind === "row" && question.candidates[1] ? "Which row is right?" : ASKS[question.kind]),
  ];
}

function candidateOf(question, at) {
  const { candidates, columns, kind } = question;
  if (kind !== "row") return valueOf(candidates[at].text, candidates.map((each) => each.text));
  const empty = [];
  const lines = columns.map(({ name }, column) => {
    const all = candidates.map((each) => each.cells[column]);
    if (all.every((each) => each === null)) return void empty.push(inWords(name).join(" "));
    const differs = new Set(all).size > 1 ? "differs" : "";
    return [h(`span.name.${differs}`, inWords(name).join(" ")), h(`span.${differs}`, valueOf(all[at], all))];
  });
  return h("span.cells", lines, empty.length > 0 && h("i.none.empty", `Empty: ${empty.join(", ")}`));
}

function candidateButtons(question, press) {
  return question.candidates.map((_, at) => {
    const key = question.kind === "count" ? COUNT_KEYS[at] : at < 9 && `${at + 1}`;
    const absent = h("small.absent", { hidden: !question.absent?.includes(at) }, "not found in the text");
    const element = button(key, [candidateOf(question, at), absent], () => press(at, element), `candidate.c${at}`);
    element.onfocus = () => element.matches(":focus-visible") && goToFirst((mark) => mark.candidate === at);
    return element;
  });
}

export function noteAbsent(question, absent) {
  question.absent = absent;
  panel.querySelectorAll(".absent").forEach((each, at) => (each.hidden = !absent.includes(at)));
}

/** Ask one question. `save` takes an action and, to settle it, values. */
export function showQuestion(question, save) {
  const { kind, candidates } = question;
  const settle = (...values) => save("settled", values);
  const pick = (...chosen) => settle(...chosen.map((at) => ({ json: candidates[at].json })));
  const cancel = () => button("Escape", "Cancel", () => showQuestion(question, save));
  const edit = (at) => (kind === "value" ? typeValue : typeRows)(question, candidates[at], settle, cancel());

  function chooseToEdit() {
    if (candidates.length < 2) return edit(0);
    put(heading(question), h("h2", "Which one do you want to edit?"), candidateButtons(question, edit), cancel());
  }

  function chooseSeveral() {
    const chosen = new Set();
    const toggle = (at, element) => (element.ariaPressed = !chosen.delete(at) && Boolean(chosen.add(at)));
    const done = button("Enter", "Save", () => chosen.size && pick(...chosen), "main");
    const title = kind === "row" ? "Choose each that is a row of its own." : "Choose each that is right.";
    put(heading(question), h("h2", title), candidateButtons(question, toggle), h("div.actions", done, cancel()));
  }

  const unseen = question.choices.filter((choice) => !candidates.some((each) => each.text === choice));
  const choices = kind === "value" && candidates.length + unseen.length <= 9 ? unseen : [];
  const count = kind === "count" && h("input.count", { inputMode: "numeric", ariaLabel: "Number of rows", placeholder: "Type the number" });
  put(
    heading(question),
    kind === "missing" && [
      h("p.description", `${counted(question.known.length, "row")} found so far:`),
      h("ol.known", question.known.map((text) => h("li", valueOf(text)))),
    ],
    count && h("p.description", "Count them in the document. A row may have no mark, and a mark may be no row."),
    candidateButtons(question, (at) => pick(at)),
    kind === "value" && !candidates.length && h("p.description", "No value was extracted. Does the document have one?"),
    choices.length > 0 &&
      h("div.actions", choices.map((text, at) => button(`${candidates.length + at + 1}`, text, () => settle({ text })))),
    count && h("div.actions", count, button("Enter", "Save", () => count.value.trim() && settle({ text: count.value }), "main")),
    h(
      "div.actions.pinned",
      button("n", NONE[kind], () => settle()),
      kind === "value" && button("t", "Type another value", () => edit()),
      kind === "missing" && button("t", "Add a row", () => edit()),
      !count && candidates.length > 0 && button("e", candidates.length > 1 ? "Edit one" : "Edit it", chooseToEdit),
      !count && candidates.length === 2 && button("m", kind === "row" ? "Both belong" : "Both are right", () => pick(0, 1)),
      !count && candidates.length > 2 && button("m", kind === "row" ? "Several belong" : "Several are right", chooseSeveral),
      button("u", "Cannot tell", () => save("unclear")),
      button("s", "Skip", () => save("skipped")),
    ),
    kind === "value" && h("p.hint", "Or select the value in the document."),
  );
  if (count && matchMedia("(hover: hover)").matches) count.focus();
  if (kind === "value") whenWordsAreSelected((text) => typeValue(question, { text }, settle, cancel()));
}

function textBox({ expected, isList }, text, label) {
  const box = h("textarea", { value: text ?? "", rows: 1, dir: "auto", ariaLabel: label, placeholder: expected, spellcheck: false });
  box.oninput = () => (box.rows = Math.min(box.value.split("\n").length + Math.floor(box.value.length / 40), 8));
  box.take = (words, adds) => {
    box.value = box.value && (adds || isList) ? `${box.value}${isList && !adds ? "\n" : " "}${words}` : words;
    box.oninput();
    box.focus();
  };
  box.oninput();
  box.original = box.value;
  return box;
}

function focusAtEnd(box) {
  box.focus();
  box.setSelectionRange(box.value.length, box.value.length);
}

function typeValue(question, from, settle, cancel) {
  const box = textBox(question, from?.text, "The right value");
  const done = button("Enter", "Save", () => box.value.trim() && settle({ text: box.value }), "main");
  const help = `Write it as ${question.expected}, or select it in the document. Shift adds words, and Shift+Enter a line.`;
  put(heading(question), box, h("div.actions", done, cancel), h("p.hint", help));
  whenWordsAreSelected(box.take);
  focusAtEnd(box);
}

function typeRows(question, from, settle, cancel) {
  const [rows, holder] = [[], h("div")];
  let last;

  function add(candidate) {
    const boxes = question.columns.map((column, at) => textBox(column, candidate?.cells[at], column.name));
    rows.push({ json: candidate?.json, boxes });
    const lines = question.columns.map(({ name, description }, at) => {
      boxes[at].onfocus = () => (last = boxes[at]);
      const seen = new Set(question.candidates.map((each) => each.cells[at]));
      const use = (text) => button("", valueOf(text), () => ((boxes[at].value = text ?? ""), boxes[at].focus()));
      return [h("span.name", { title: description }, inWords(name).join(" ")), h("div", boxes[at], seen.size > 1 && [...seen].map(use))];
    });
    holder.append(h("div.cells", lines));
    return boxes[0];
  }

  function done() {
    const filled = rows.filter(({ boxes }) => boxes.some((box) => box.value.trim()));
    const cells = (boxes) => boxes.map((box) => (box.value === box.original ? null : box.value));
    if (filled.length) settle(...filled.map(({ json, boxes }) => ({ json, cells: cells(boxes) })));
  }

  put(
    heading(question),
    holder,
    h("div.actions", button("Enter", "Save", done, "main"), cancel, button("", "Add another row", () => add().focus())),
    h("p.hint", "Tab goes to the next cell. Selecting words in the document fills the cell that you are in."),
  );
  whenWordsAreSelected((words, adds) => last.take(words, adds));
  focusAtEnd(add(from));
}

/** Values that nobody disputes, to confirm with one key. `open` asks about one of them alone. */
export function showTogether(questions, confirm, open) {
  const lines = questions.map((question, at) => {
    const name = h("span.name", { title: question.description }, inWords(question.key[1].replace(/\[(\d+)\]/g, (_, row) => ` ${+row + 1}`)).join(" › "));
    const absent = h("small.absent", { hidden: true }, "not found in the text");
    const line = button(at < 9 && `${at + 1}`, [name, h("span", valueOf(question.candidates[0]?.text ?? null), absent)], () => open(question), "line");
    line.onfocus = line.onpointermove = () => goToFirst((mark) => mark.item === at);
    return line;
  });
  put(
    h("h1", "Are these right?"),
    h("p.description", "Choose any that is wrong, by its number or with Tab and Enter."),
    h("div.together", lines),
    h("div.actions", button("a", `All ${questions.length} are right`, confirm, "main")),
  );
}

export function showOffer(offer, decide) {
  put(
    h("h1", "Forgive small differences?"),
    h("p", `In ${counted(offer.disputes, "question")}, the answers differ only in ${offer.differ_in}. For example:`),
    offer.examples.map((texts) => h("p.example", texts.map((text) => valueOf(text, texts)))),
    h("div.actions", button("y", "Count them as the same", () => decide(true), "main"), button("n", "Ask me each one", () => decide(false))),
    h("p.hint", `Forgiving is the same as ${offer.option}. You are asked once.`),
  );
}
