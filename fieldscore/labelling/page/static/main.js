// Which question is on screen, saving answers, going back, and the keyboard.

import { $, ask, button, complain, h } from "./common.js";
import { noteAbsent, put, showOffer, showQuestion, showTogether } from "./forms.js";
import { showProgress } from "./standing.js";
import * as viewer from "./viewer.js";

const MOST_TOGETHER = 14;
const RETRY_MILLISECONDS = 5000;
const SCROLLS = { ArrowDown: 0.2, ArrowUp: -0.2, PageDown: 0.85, PageUp: -0.85 };

const holder = (localStorage.holder ??= crypto.getRandomValues(new Uint32Array(4)).join("-"));
let who = "";
let queue = []; // The questions that this browser holds.
let history = []; // The keys of this person's answers, newest first.
let back = -1; // Which of those is on screen.
let steps = []; // The keys that each step of this visit answered, so that one undo takes back a whole step.
let [isBusy, isWaiting, version] = [false, false, 0];

const same = (one, other) => one[0] === other[0] && one[1] === other[1];

/** One step at a time, so that a second key never answers a question that has not been seen. */
async function step(work) {
  if (isBusy) return;
  $("question").ariaBusy = isBusy = true;
  try {
    await work();
    complain(null);
  } catch (error) {
    complain(error);
  }
  $("question").ariaBusy = isBusy = false;
}

async function refill() {
  const mine = ++version;
  const reply = await ask("next", { holder, who });
  if (mine === version) {
    queue = reply.questions;
    if (back < 0) history = reply.history;
    showProgress(reply.progress);
    prepareAhead().catch(() => {}); // A fault is reported when its question is reached.
  }
  return reply;
}

async function prepareAhead() {
  let rest = queue;
  for (let screens = 0; screens < 4 && rest.length; screens++) {
    const group = firstGroup(rest);
    rest = rest.filter((each) => !group.includes(each));
    await viewer.prepare(group);
  }
}

/** The next question, with any others that are confirmed together with it. A row is not split if it can be helped. */
function firstGroup(questions) {
  const [first] = questions;
  const all = questions.filter((each) => each === first || (first.together && each.together && each.document === first.document));
  const rowOf = (question) => question?.key[1].match(/.*\]/)?.[0];
  const [group, split] = [all.slice(0, MOST_TOGETHER), rowOf(all[MOST_TOGETHER])];
  return split && split !== rowOf(first) ? group.filter((each) => rowOf(each) !== split) : group;
}

async function start() {
  back = -1;
  const { offers, progress } = await refill();
  isWaiting = !offers.length && !queue.length && progress.done < progress.planned;
  document.body.classList.toggle("alone", offers.length > 0 || !queue.length);
  showMoves();
  if (offers.length) {
    const decide = (accept) => ask("decide", { offer: offers[0].name, accept }).finally(viewer.marksOf.forget);
    showOffer(offers[0], (accept) => step(() => decide(accept).finally(start)));
  } else if (queue.length) present(firstGroup(queue));
  else if (isWaiting) put(h("h1", "Nothing is left for you"), h("p", "Others are working on the last questions."));
  else put(h("h1", "All done"), h("p", "Every answer is saved. Press Ctrl+C in the terminal to see what to run next."));
}

function present(questions) {
  const [first] = questions;
  isWaiting = false;
  document.body.classList.remove("alone");
  if (questions.length > 1) {
    const answers = questions.map(({ key, candidates }) => ({ key, values: candidates.slice(0, 1).map(({ json }) => ({ json })) }));
    const open = (question) => {
      present([question]);
      $("moves").append(button("l", "Back to the list", () => present(questions)));
    };
    showTogether(questions, () => save("settled", answers), open);
  } else showQuestion(first, (action, values) => save(action, [{ key: first.key, values }]));
  showMoves();
  viewer.show(questions).then((found) => {
    if (found?.length > 1) noteAbsent({}, found.flatMap((each, at) => (each.absent.length ? [at] : [])));
    else if (found) noteAbsent(first, found[0].absent);
  }, complain);
}

/** The next question is already here, and is shown as soon as the answer is on disk. */
const save = (action, answers) =>
  step(async () => {
    version++;
    showProgress(await ask("answer", { who, action, answers }));
    const keys = answers.map((each) => each.key);
    const isOther = (key) => !keys.some((each) => same(each, key));
    steps.push(keys);
    queue = queue.filter((each) => isOther(each.key));
    if (back >= 0) return visit(back - 1);
    history = [...keys.toReversed(), ...history.filter(isOther)];
    if (!queue.length || queue[0].together || queue[0].kind === "missing") return start();
    present(firstGroup(queue));
    refill().catch(complain);
  });

async function visit(position) {
  if (position < 0) return start();
  const question = await ask("question", { key: history[position] });
  back = position;
  present([question]);
}

async function undo() {
  const keys = back >= 0 ? [history[back]] : (steps.at(-1) ?? [history[0]]);
  await ask("answer", { who, action: "undone", answers: keys.map((key) => ({ key })) });
  steps = steps.map((each) => each.filter((key) => !keys.some((own) => same(own, key)))).filter((each) => each.length);
  back = -1;
  await refill();
  present(await Promise.all(keys.map((key) => ask("question", { key }))));
}

function showMoves() {
  const move = (key, label, work, isPossible) => Object.assign(button(key, label, () => step(work)), { disabled: !isPossible });
  $("moves").replaceChildren(
    move("z", "Undo", undo, history.length),
    move("ArrowLeft", "Back", () => visit(back + 1), back + 1 < history.length),
    move("ArrowRight", "Forward", () => visit(back - 1), back >= 0),
  );
}

/** The key as a US keyboard names it, for digits and wherever the layout has no Latin letters. */
function keyOf({ key, code }) {
  if (key.length > 1 || /[-+/]/.test(key)) return key;
  if (key === "=") return "+";
  return (/[a-z0-9]/i.test(key) ? key : (code.match(/^(?:Digit|Key)(.)$/)?.[1] ?? key)).toLowerCase();
}

document.onkeydown = (event) => {
  const [key, target] = [keyOf(event), event.target];
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.defaultPrevented) return;
  if (target.matches("#search, #who") || (key === "Enter" && (event.shiftKey || target.matches("button:focus-visible")))) return;
  const isTyping = target.matches("textarea") || (target.matches(".count") && (/^[0-9]$/.test(key) || (target.value && key.length > 1)));
  if (isTyping && key !== "Enter" && key !== "Escape") return;
  const pressed = [...document.querySelectorAll("button[data-key]")].find((each) => each.dataset.key === key);
  if (event.shiftKey && /^Arrow(Left|Right)/.test(key)) viewer.scroll(key === "ArrowLeft" ? -0.3 : 0.3, 0);
  else if (key in SCROLLS) viewer.scroll(0, SCROLLS[key]);
  else if (key === "/") $("search").select();
  else if (!pressed) return;
  else if (!event.repeat || pressed.closest("#document")) pressed.click();
  event.preventDefault();
};

$("who").addEventListener("keydown", (event) => event.key === "Enter" && $("question").focus());
$("who").onchange = () => {
  who = $("who").value = $("who").value.trim() || who;
  sessionStorage.who = who;
  steps = [];
  if (who) step(start);
};
setInterval(() => isWaiting && step(start), RETRY_MILLISECONDS);

step(async () => {
  who = $("who").value = sessionStorage.who || (await ask("start")).who;
  if (who) return start();
  document.body.classList.add("alone");
  put(h("h1", "Who is answering?"), h("p", "Type your name above, and press Enter. It is saved with each answer."));
  $("who").focus();
});
