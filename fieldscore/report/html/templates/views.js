// Listens on the document, because the Space replaces its views after this has run.
(() => {
  // Figures start with the highest and names with A. A rate that is undefined comes last either way.
  function sortBy(header) {
    const first = header.cellIndex ? "descending" : "ascending";
    const order = header.getAttribute("aria-sort") === first ? (header.cellIndex ? "ascending" : "descending") : first;
    for (const each of header.parentElement.cells) each.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", order);
    const body = header.closest("table").tBodies[0];
    const compare = (...rows) => {
      const [one, other] = rows.map((row) => row.cells[header.cellIndex]);
      const sign = order === "ascending" ? 1 : -1;
      if (!header.cellIndex) return sign * one.textContent.localeCompare(other.textContent, "en", { numeric: true });
      return !one.dataset.value - !other.dataset.value || sign * (one.dataset.value - other.dataset.value);
    };
    body.append(...[...body.rows].sort(compare));
  }

  // Paper cannot be unfolded. What the reader folded stays so, as do the details of single answers.
  const touched = new WeakSet();
  window.addEventListener("beforeprint", () => {
    const folded = document.querySelectorAll(".fs details:not([open], .fs-verdicts *, .fs-changes, .fs-changes *)");
    const opened = [...folded].filter((details) => !touched.has(details));
    for (const details of opened) details.open = true;
    window.addEventListener("afterprint", () => opened.forEach((details) => (details.open = false)), { once: true });
  });

  document.addEventListener("click", ({ target }) => {
    if (target.closest("summary")) touched.add(target.closest("details"));
    if (target.closest("[data-sort]")) {
      sortBy(target.closest("th"));
    } else if (target.matches("[data-find]")) {
      const mark = target.closest(".fs-case").querySelector(`mark[data-fields~="${target.dataset.find}"]`);
      mark.scrollIntoView({ block: "center" });
      mark.animate({ backgroundColor: ["gold", "transparent"] }, 1500);
    }
  });
})();
