// Run by Gradio for the element that shows a case, with its `element` and `watch`.
function reveal(marks) {
  marks[0]?.scrollIntoView({ block: "center" });
  for (const mark of marks) mark.animate({ backgroundColor: ["gold", "transparent"] }, 1500);
}

let steps = new Map();

element.addEventListener("click", ({ target }) => {
  if (target.matches("[data-place]")) reveal(element.querySelectorAll(`mark[data-places~="${target.dataset.place}"]`));
  if (!target.matches("[data-entry]")) return;
  const { entry, passages } = target.dataset;
  const step = steps.get(entry) ?? 0;
  steps.set(entry, (step + 1) % passages);
  if (passages > 1) target.textContent = `Passage ${step + 1} of ${passages}: next`;
  reveal(element.querySelectorAll(`mark[data-places~="${entry}:${step}"]`));
});

watch("value", () => {
  steps = new Map();
  requestAnimationFrame(() => reveal(element.querySelectorAll("mark[data-hit]")));
});
