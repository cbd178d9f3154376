// Draws a part of a page with its marks, from what crops.py gives. Users' text enters the page only as text.
function fsCrop(crop, pictures, description) {
  const LINE_PIXELS = [11, 20]; // The least and the most height of a line of print on the screen.
  const NAMES = { gold: "Gold (solid box)", answer: "Answer (dashed box)", row: "Its row (shaded, with a bar)" };
  const html = (tag, className, ...children) => {
    const made = Object.assign(document.createElement(tag), { className });
    made.append(...children);
    return made;
  };
  const svg = (tag, attributes, ...children) => {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
  };

  const kinds = Object.keys(NAMES).filter((kind) => crop.marks.some(([own]) => own === kind));
  const page = pictures.pages[`${crop.case}/${crop.page}`];
  const [first, last] = crop.strips;
  const strips = Array.from({ length: last - first + 1 }, (_, at) => first + at);
  if (!strips.every((at) => page?.strips[at])) return null;

  const [width, height] = page.size;
  const line = crop.line * height;
  const y = (strip) => Math.floor((strip * height) / pictures.strips);
  const [left, right] = [Math.max(crop.across[0] * width - line, 0), Math.min(crop.across[1] * width + line, width)];
  const images = strips.map((at) => {
    const size = { width, height: Math.min(y(at + 1) + pictures.overlap, height) - y(at) };
    return svg("image", { href: `data:image/webp;base64,${page.strips[at]}`, y: y(at), ...size });
  });
  const marks = crop.marks.flatMap(([kind, x0, y0, x1, y1, label]) => {
    const pad = line * (kind === "answer" ? 0.3 : 0.12); // So that both show around one word.
    const box = { class: `fs-mark-${kind}`, y: y0 * height - pad, height: (y1 - y0) * height + 2 * pad };
    if (kind === "row") {
      return [right - left, line / 3].map((wide, at) => svg("rect", { ...box, x: left, width: wide, opacity: at ? 1 : 0.13 }));
    }
    return svg("rect", { ...box, x: x0 * width - pad, width: (x1 - x0) * width + 2 * pad }, svg("title", {}, label));
  });
  const viewBox = [left, y(first), right - left, y(last + 1) - y(first)].join(" ");
  const picture = svg("svg", { viewBox, role: "img", "aria-label": `Page ${crop.page}. ${description}` }, ...images, ...marks);
  const [least, most] = LINE_PIXELS.map((pixels) => `${Math.round(((right - left) * pixels) / line)}px`);
  Object.assign(picture.style, { minWidth: least, maxWidth: most });

  // On a narrow screen the picture scrolls, and opens at its first mark.
  const frame = Object.assign(html("div", "fs-frame", picture), { tabIndex: 0 });
  const [, start, , end] = crop.marks[0];
  const centre = (((start + end) / 2) * width - left) / (right - left);
  const sized = new ResizeObserver(() => {
    if (!frame.clientWidth) return;
    frame.scrollLeft = centre * frame.scrollWidth - frame.clientWidth / 2;
    sized.disconnect();
  });
  sized.observe(frame);
  const keys = kinds.map((kind) => html("span", `fs-key-${kind}`, NAMES[kind]));
  return html("figure", "fs-crop", html("figcaption", "fs-note", html("b", "", `Page ${crop.page}`), ...keys), frame);
}
