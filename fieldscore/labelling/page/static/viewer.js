// The document's side: pages or text, marks, zoom, search, and selecting words.

import { $, ask, button, complain, h, remembering } from "./common.js";

const WORD_PIXELS = 15; // How tall a word is made.
const NARROW_PIXELS = 600; // Up to this, a whole page's width is too small to read.
const CAPTIONS = {
  value: "read here",
  row: "the row",
  occurs: "occurs here, but may mean something else",
  name: "words of the field’s name",
  hit: "search",
};
const view = $("view");
const outlineOf = remembering(8, (number) => ask("document", { number }));
const imageOf = remembering(12, (number, page) => h("img", { src: `image/${number}/${page}`, alt: `Page ${page}` }));
export const marksOf = remembering(64, (keys) => ask("marks", { keys }));

/** The marked words, large and with nothing drawn over them. Its room is kept, so that buttons never move. */
export const closeUp = h("canvas.close-up", { role: "img", ariaLabel: "The marked words, enlarged" });

let shown = null; // The document: its number, and its sheets or its text.
let own = []; // The question's marks,
let marks = []; // and those on screen, which may be a search's.
let [at, zoom, visit] = [0, 1, 0];
let [note, isFitted, isFollowing] = ["", false, true];
let onWords = () => {};

export const whenWordsAreSelected = (handler) => (onWords = handler);

/** Fetch what these questions will need. */
export async function prepare(questions) {
  const number = questions[0].document;
  const [outline, found] = await Promise.all([outlineOf(number), marksOf(questions.map((each) => each.key))]);
  const page = found.flatMap((each) => each.marks)[0]?.page ?? 1;
  if (outline.images) await imageOf(number, page).decode();
}

/** Show the questions' document at once, and their marks when they come. Gives what was found, unless outdated. */
export async function show(questions) {
  const [question, mine] = [questions[0], ++visit];
  const { document: number, key } = question;
  const wanted = marksOf(questions.map((each) => each.key));
  [own, note, $("search").value, $("title").textContent] = [[], "Reading the document…", "", key[0]];
  if (shown?.number !== number) {
    shown = null;
    view.replaceChildren();
  }
  setMarks([]);
  const outline = await outlineOf(number);
  if (mine !== visit) return;
  if (!shown) open(number, outline);
  closeUp.hidden = !shown.sheets;
  const found = await wanted;
  if (mine !== visit) return;
  own = found.flatMap((each, item) =>
    each.marks
      .filter((mark) => found.length === 1 || mark.kind === "value")
      .map((mark) => (found.length > 1 ? { ...mark, candidate: null, item } : mark)),
  );
  own = own.filter((mark) => mark.box || !shown.sheets);
  note = found[0].problem || "Nothing to mark. Search, or read the document.";
  if (question.kind === "count" || question.kind === "missing") own.forEach((mark, index) => mark.kind === "row" && (mark.tag = index + 1));
  else if (question.candidates.length > 1) own.forEach((mark) => mark.candidate !== null && (mark.tag = mark.candidate + 1));
  setMarks(own);
  // Between two readings of a picture, ours must not take sides.
  return shown.sheets && found.length === 1 && own.some((mark) => mark.candidate !== null) ? null : found;
}

const nearby = new IntersectionObserver(
  (entries) => entries.forEach((entry) => entry.isIntersecting && load(entry.target)),
  { root: view, rootMargin: "50%" },
);

function open(number, { images, text }) {
  nearby.disconnect();
  shown = { number, width: 1 };
  if (images) {
    shown.sheets = Array.from({ length: images }, (_, index) =>
      h("div.sheet", { page: index + 1, turns: 0, shape: 1.35 }, h("div.face", { onpointerdown: startSelecting })),
    );
    view.replaceChildren(...shown.sheets);
    shown.sheets.forEach((sheet) => (shape(sheet), nearby.observe(sheet)));
    resize();
  } else {
    const letters = /[\ud800-\udfff]/.test(text) ? [...text] : null; // The server counts whole characters.
    shown.slice = (start, end) => (letters ? letters.slice(start, end).join("") : text.slice(start, end));
    view.replaceChildren((shown.text = h("pre", text)));
  }
  view.scrollTo(0, 0);
  showPageNumber();
}

function load(sheet) {
  if (sheet.image || !sheet.isConnected) return;
  const image = (sheet.image = imageOf(shown.number, sheet.page));
  sheet.firstChild.prepend(image);
  const fit = () => {
    sheet.shape = image.naturalHeight / image.naturalWidth;
    shape(sheet);
    // A page that takes its true height moves the marks below it.
    if (sheet.isConnected) isFollowing ? goTo(at) : enlarge(marks[at]);
  };
  if (image.naturalWidth) queueMicrotask(fit);
  else image.onload = fit;
  image.onerror = () => (image.alt = `Page ${sheet.page} could not be drawn.`);
}

const tallness = (sheet) => (sheet.turns % 2 ? 1 / sheet.shape : sheet.shape);

function shape(sheet) {
  sheet.style.aspectRatio = 1 / tallness(sheet);
  sheet.dataset.turns = sheet.turns;
}

function resize() {
  view.style.setProperty("--width", `${(isFitted ? 1 : shown.width * zoom) * (view.clientWidth - 16)}px`);
  view.style.setProperty("--zoom", zoom);
}

function box(classes, [left, top, right, bottom]) {
  const element = h(`div.${classes}`);
  const sides = { left, top, width: right - left, height: bottom - top };
  for (const [name, share] of Object.entries(sides)) element.style[name] = `${100 * share}%`;
  return element;
}

function setMarks(given) {
  marks = given;
  goTo(0);
}

/** Other occurrences are drawn only when stepped to, or when their candidate has no certain place. */
function visibleMarks() {
  const placed = new Set(marks.filter((mark) => mark.kind === "value").map((mark) => mark.candidate));
  const hasRow = marks.some((mark) => mark.kind === "row");
  return marks.filter((mark, index) => index === at || mark.kind !== "occurs" || !(hasRow || placed.has(mark.candidate)));
}

const classesOf = (mark) => `mark.${mark.kind}.c${mark.candidate ?? ""}.${mark === marks[at] ? "current" : ""}`;

function drawOnPages(visible) {
  const tags = new Map(); // One for all the candidates that end at a place.
  for (const mark of visible) {
    const sheet = shown.sheets[mark.page - 1];
    if (!sheet.isTurnedByHand && sheet.turns !== mark.turns) shape(Object.assign(sheet, { turns: mark.turns }));
    sheet.firstChild.append((mark.element = box(classesOf(mark), mark.box)));
    const isCell = mark.kind !== "row" && visible.some((row) => row.kind === "row" && row.candidate === mark.candidate);
    if (!mark.tag || isCell) continue;
    if (!tags.has(mark.span[1])) tags.set(mark.span[1], mark.element.appendChild(h("span.tags")));
    tags.get(mark.span[1]).append(h(`b.c${mark.candidate ?? ""}`, `${mark.tag}`));
  }
}

function drawInText(visible) {
  const edges = [...new Set([0, ...visible.flatMap((mark) => mark.span)])].sort((one, other) => one - other);
  for (const mark of visible) mark.element = null;
  const pieces = edges.map((start, index) => {
    const over = visible.filter(({ span }) => span[0] <= start && start < span[1]);
    const text = shown.slice(start, edges[index + 1]);
    if (!over.length) return text;
    const piece = h(`mark.${classesOf(over[0])}`, text);
    const ending = over.filter((mark) => mark.span[1] === edges[index + 1] && mark.tag);
    if (ending.length) piece.dataset.tag = [...new Set(ending.map((mark) => mark.tag))].join(" ");
    piece.classList.toggle("current", over.includes(marks[at]) && marks[at].kind !== "row");
    for (const mark of over) mark.element ??= piece;
    return piece;
  });
  shown.text.replaceChildren(...pieces);
}

function enlarge(mark) {
  const [width, height] = [closeUp.clientWidth, closeUp.clientHeight].map((side) => side * devicePixelRatio);
  Object.assign(closeUp, { width, height }); // This also clears it.
  const sheet = mark && shown?.sheets?.[mark.page - 1];
  if (!sheet?.image?.naturalWidth) return;
  const { naturalWidth, naturalHeight } = sheet.image;
  const [left, top, right, bottom] = mark.box.map((share, side) => share * (side % 2 ? naturalHeight : naturalWidth));
  const [across, down] = sheet.turns % 2 ? [bottom - top, right - left] : [right - left, bottom - top];
  const line = mark.line * (sheet.turns % 2 ? naturalWidth : naturalHeight);
  const scale = Math.min(width / (across + 3 * line), height / (down + 1.2 * line));
  const pen = closeUp.getContext("2d");
  pen.imageSmoothingQuality = "high";
  pen.translate(width / 2, height / 2);
  pen.rotate((-sheet.turns * Math.PI) / 2);
  pen.scale(scale, scale);
  pen.drawImage(sheet.image, -(left + right) / 2, -(top + bottom) / 2);
}

function goTo(index) {
  at = marks.length ? (index + marks.length) % marks.length : 0;
  const mark = marks[at];
  const whose = mark && mark.candidate !== null ? `Answer ${mark.candidate + 1}: ` : "";
  $("caption").textContent = mark ? `Mark ${at + 1} of ${marks.length} · ${whose}${CAPTIONS[mark.kind]}` : note;
  $("steps").hidden = marks.length < 2;
  if (!shown || !mark) enlarge(null);
  if (!shown) return;
  const visible = visibleMarks();
  if (shown.sheets) view.querySelectorAll(".mark").forEach((each) => each.remove());
  (shown.sheets ? drawOnPages : drawInText)(visible);
  if (!mark) return;
  isFollowing = true;
  if (shown.sheets) {
    const sheet = shown.sheets[mark.page - 1];
    load(sheet);
    const wanted = WORD_PIXELS / (mark.line * tallness(sheet)) / view.clientWidth;
    // A little smaller is better than a page whose edges are cut off.
    shown.width = wanted < 1.4 ? Math.min(Math.max(wanted * 1.4, 0.5), 1) : Math.min(wanted, 4);
    if (showsRestOfRow(mark)) shown.width = Math.min(shown.width, Math.max(0.94 / (1 - mark.box[0]), 1));
    enlarge(mark);
  }
  resize();
  centre(mark, visible);
}

/** A cell with no mark may lie anywhere after the start of its row. */
const showsRestOfRow = (mark) => mark.kind === "row" && mark.turns === 0 && view.clientWidth > NARROW_PIXELS;

/** Scroll to a mark, with as many of the other certain ones as fit beside it. */
function centre(mark, visible) {
  const frame = view.getBoundingClientRect();
  const certain = visible.filter((each) => each.element && (each === mark || ["value", "row"].includes(each.kind)));
  const rectangles = [mark, ...certain].map((each) => each.element?.getBoundingClientRect() ?? frame);
  const offset = (low, high, room) => {
    let [start, end] = [rectangles[0][low], Math.min(rectangles[0][high], rectangles[0][low] + room - 40)];
    for (const each of rectangles) {
      const wider = [Math.min(start, each[low]), Math.max(end, each[high])];
      if (wider[1] - wider[0] < room - 60) [start, end] = wider;
    }
    return (start + end - room) / 2 - frame[low];
  };
  const across = showsRestOfRow(mark) ? rectangles[0].left - frame.left - 40 : offset("left", "right", view.clientWidth);
  view.scrollBy(across, offset("top", "bottom", view.clientHeight));
}

export function goToFirst(test) {
  const index = marks.findIndex(test);
  if (index >= 0 && index !== at) goTo(index);
}

function middleSheet() {
  const middle = view.getBoundingClientRect().top + view.clientHeight / 2;
  return shown?.sheets?.find((sheet) => sheet.getBoundingClientRect().bottom > middle) ?? shown?.sheets?.at(-1);
}

function showPageNumber() {
  $("page").textContent = shown?.sheets ? `page ${middleSheet().page} of ${shown.sheets.length}` : "";
}

function zoomBy(factor) {
  if (!shown) return;
  const x = (view.scrollLeft + view.clientWidth / 2) / view.scrollWidth;
  const y = (view.scrollTop + view.clientHeight / 2) / view.scrollHeight;
  [zoom, isFitted] = [factor ? Math.min(Math.max(zoom * factor, 0.3), 5) : 1, !factor && !isFitted];
  resize();
  view.scrollTo(x * view.scrollWidth - view.clientWidth / 2, y * view.scrollHeight - view.clientHeight / 2);
  if (isFollowing && marks[at]) centre(marks[at], visibleMarks());
}

function turn() {
  const sheet = middleSheet();
  if (sheet) shape(Object.assign(sheet, { turns: (sheet.turns + 3) % 4, isTurnedByHand: true }));
}

/** A click or a tap takes one word, and a drag with the mouse takes those that it covers. */
function startSelecting(down) {
  if (down.button) return;
  const [face, mine] = [down.currentTarget, visit];
  const point = (event) => [event.offsetX / face.clientWidth, event.offsetY / face.clientHeight];
  const [x, y] = point(down);
  const clear = () => view.querySelectorAll(".selected").forEach((each) => each.remove());
  let area = [x, y, x, y];
  face.setPointerCapture(down.pointerId);
  face.onpointermove = (event) => {
    if (Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) < 5) return;
    const [toX, toY] = point(event);
    area = [Math.min(x, toX), Math.min(y, toY), Math.max(x, toX), Math.max(y, toY)];
    clear();
    face.append(box("mark.selected", area));
  };
  face.onpointerup = face.onpointercancel = async (event) => {
    face.onpointermove = face.onpointerup = face.onpointercancel = null;
    clear();
    if (event.type !== "pointerup") return;
    const words = await ask("words", { number: shown.number, page: face.parentNode.page, box: area }).catch(complain);
    if (!words?.text || mine !== visit) return;
    face.append(...words.boxes.map((each) => box("mark.selected", each)));
    onWords(words.text, event.shiftKey || event.pointerType === "touch");
  };
}

function takeSelectedText(event) {
  const selection = getSelection();
  const text = shown?.text?.contains(selection.anchorNode) && selection.toString().trim();
  if (text) onWords(text, event.type === "touchend");
}

async function search() {
  const [text, mine] = [$("search").value, visit];
  if (!shown) return;
  const hits = text.trim() ? await ask("search", { number: shown.number, text }) : own;
  if (mine !== visit || text !== $("search").value) return;
  setMarks(hits.filter((mark) => mark.box || !shown.sheets));
  if (text.trim() && !marks.length) $("caption").textContent = "Not found in the text that was read.";
}

$("search").oninput = () => search().catch(complain);
$("search").onkeydown = (event) => {
  if (event.key === "Enter") goTo(at + (event.shiftKey ? -1 : 1));
  else if (event.key === "Escape") $("question").focus();
  else return;
  event.preventDefault();
};
$("steps").append(button("k", "Previous", () => goTo(at - 1)), button("j", "Next", () => goTo(at + 1)));
$("buttons").append(
  Object.assign(button("-", "", () => zoomBy(0.8)), { ariaLabel: "Zoom out" }),
  Object.assign(button("+", "", () => zoomBy(1.25)), { ariaLabel: "Zoom in" }),
  button("f", "Fit", () => zoomBy(0)),
  button("r", "Turn", turn),
);
view.onscroll = showPageNumber;
view.onmouseup = view.ontouchend = takeSelectedText;
for (const name of ["wheel", "pointerdown"]) view.addEventListener(name, () => (isFollowing = false), { passive: true });
new ResizeObserver(() => shown && (resize(), isFollowing && marks[at] && goTo(at))).observe(view);

export function scroll(across, down) {
  isFollowing = false;
  view.scrollBy(across * view.clientWidth, down * view.clientHeight);
}
