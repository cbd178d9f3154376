// Draws the lists of verdicts from the data beside them. Users' text enters the page only as text nodes.
(() => {
  const PAGE_SIZE = 20;
  const LONGEST_RUN = 260;
  const ITEMS_AT_FIRST = 4;
  const FILTERS = {
    change: ["Against the baseline", "New or not", { new: "New mistakes", old: "The baseline's too" }],
    outcome: ["Outcome", "Any outcome"],
    family: ["Family", "Any family"],
    type: ["Type", "Any type"],
    field: ["Field", "Any field"],
    rows: ["Whole rows", "Any row", { lost: "In lost rows", invented: "In invented rows", other: "Not lost or invented" }],
    occurs: [
      "In the document",
      "Found or not",
      { yes: "Answer in the document", partly: "Answer partly in it", no: "Answer not found in it" },
    ],
  };
  const ADDRESS = "#mistakes?";
  const setters = new WeakMap(); // For each list, what sets its filters.

  function make(name, ...children) {
    const [tag, ...classes] = name.split(".");
    const made = document.createElement(tag);
    made.classList.add(...classes.map((each) => `fs-${each}`));
    made.append(...children.flat(Infinity).filter(Boolean));
    return made;
  }
  const having = Object.assign;
  const button = (label, onclick) => having(make("button.link", label), { type: "button", onclick });
  const badge = (tone, label = tone) => make(`span.badge.${tone}`, label.replace("_", " "));
  const number = (count) => count.toLocaleString("en");
  const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
  const marked = (runs) => runs.map((run, at) => (at % 2 ? make("mark", run) : run));
  const squeezed = (text) => text.normalize("NFKC").toLowerCase().replace(/\s+/g, "");

  function lazily(details, content) {
    details.addEventListener("toggle", () => details.append(...content()), { once: true });
    return details;
  }

  // Each long run loses its middle, so that no difference is out of sight.
  function value(runs = []) {
    const ends = (run) => `${run.slice(0, 130).replace(/\s+\S{0,20}$/, "")} … ${run.slice(-90).replace(/^\S{0,20}\s+/, "")}`;
    const short = runs.map((run) => (run.length > LONGEST_RUN ? ends(run) : run));
    const shown = make("span.value", marked(short));
    if (short.some((run, at) => run !== runs[at])) {
      shown.append(" ", button("Show in full", () => shown.replaceChildren(...marked(runs))));
    }
    return shown;
  }

  const quoting = (what, page, runs) => make("dl.passage", make("dt", what, page && `, page ${page}`), make("dd", marked(runs)));

  function item({ text, state, passage, page, guess, absent }, isList, isPictured) {
    const tone = { matched: "correct", missed: "missed", invented: "hallucinated" }[state];
    const quoted = passage && quoting("In the document", page, passage);
    const isFolded = passage && (isPictured || state === "matched" || text.join("").length > LONGEST_RUN);
    return make(
      "div.item",
      state && [badge(tone, state), " "],
      value(text),
      isFolded ? make("details.where", make("summary", "Its passage"), quoted) : quoted,
      guess && make("p.note.guess", "It occurs in several places. Any one would be a guess, so none is shown."),
      absent && isList && make("p.note", "Not found in the document."),
    );
  }

  function side(verdict, name, isPictured) {
    const [items = [], leftOut] = [verdict[name], verdict[`${name}LeftOut`]];
    const drawn = (some) => some.map((each) => item(each, items.length > 1, isPictured));
    const shown = make("dd", drawn(items.slice(0, ITEMS_AT_FIRST)));
    if (!items.length) shown.append(nothing(verdict, name));
    if (items.length > ITEMS_AT_FIRST) {
      const rest = items.slice(ITEMS_AT_FIRST);
      const more = make("div.item", button(`Show ${counted(rest.length, "more item")}`, () => more.replaceWith(...drawn(rest))));
      shown.append(more);
    }
    if (leftOut) shown.append(make("div.item.null", `Left out: ${counted(leftOut, "more item")}.`));
    if (name === "gold") {
      for (const each of verdict.alternatives ?? []) shown.append(make("div.item", make("span.null", "or "), value([each])));
    }
    return make(`div.${name}`, make("dt", name === "gold" ? "Gold" : "Answer"), shown);
  }

  const nothing = (verdict, name) =>
    make("span.null", name === "answer" && verdict?.outcome === "failed" ? "no reply" : "null");

  function occurrence({ occurs, found, isText }) {
    if (occurs === "yes") return "The answer occurs in the document.";
    if (occurs === "partly") return make("span.bad", `Only ${found[0]} of ${found[1]} answered items occur in the document.`);
    if (occurs && isText) return make("span.bad", "The answer does not occur in the document.");
    return occurs && "The answer was not found in the document, which may put it another way.";
  }

  // What a crop shows, for a screen reader. The passages are there too, as text.
  function described({ marks }, line) {
    const said = marks.map(([kind, , , , , label]) => (kind === "row" ? `The row reads: ${line.passage}` : `Marked as ${kind}: ${label}`));
    return `${said.join(". ")}.`;
  }

  function card(verdict, { isAlone, pictures }, line) {
    const crops = (verdict.crops ?? []).map((crop) => fsCrop(crop, pictures, described(crop, line)));
    const isPictured = crops.length > 0 && crops.every(Boolean);
    const made = make(
      "article.verdict",
      make(
        "header",
        badge(verdict.outcome),
        make("h3", verdict.field),
        make("span.note", verdict.type, !isAlone && ` · ${verdict.id}`),
        verdict.change === "new" && make("span.new", "new"),
        verdict.confidence && make("span.confidence", `${verdict.confidence} confident`),
      ),
      make("dl.pair", side(verdict, "gold", isPictured), side(verdict, "answer", isPictured)),
      line?.passage && !crops[0] && quoting("Its row", line.page, [line.passage]),
      crops,
      !crops.every(Boolean) && make("p.note", "This file leaves out the picture of its page."),
      make("p.note", verdict.reason, " ", verdict.options && ["Scored with ", make("code", verdict.options), ". "], occurrence(verdict)),
    );
    having(made.dataset, { outcome: verdict.outcome, field: verdict.field });
    return made;
  }

  const isMistake = ({ outcome }) => !outcome.startsWith("correct");
  const columnName = (field, list) => (field.startsWith(list) && field.slice(list.length).replace(/^(\[\]|\{\})?\.?/, "")) || field;

  function cell({ line, verdicts }, field, name) {
    const verdict = verdicts.find((each) => each.field === field);
    if (!verdict) {
      const text = line.cells.find((each) => each[0] === field)?.[name === "gold" ? 1 : 2];
      return make("td", text ?? nothing());
    }
    const items = verdict[name]?.map(({ text }) => make("div", value(text))) ?? nothing(verdict, name);
    const leftOut = verdict[`${name}LeftOut`];
    return make(isMistake(verdict) ? "td.differs" : "td", items, leftOut && make("div.null", `and ${number(leftOut)} more`));
  }

  function lineItem(entry, columns, view) {
    const { line, verdicts, matching } = entry;
    const noun = line.key ? "entry" : "row";
    const isPaired = line.gold && line.answer;
    const wrong = matching.filter(isMistake);
    const title = isPaired
      ? wrong.length
        ? [...new Set(wrong.map((each) => each.outcome))].map((outcome) => [
            badge(outcome),
            ` ${wrong.filter((each) => each.outcome === outcome).map((each) => columnName(each.field, line.list)).join(", ")} `,
          ])
        : badge("correct")
      : line.answer
        ? badge("hallucinated", `invented ${noun}`)
        : verdicts[0].outcome === "missed"
          ? badge("missed", `lost ${noun}`)
          : badge(verdicts[0].outcome);
    const summary = make(
      "summary",
      line.key && [make("code.key", line.key), " "],
      title,
      line.page && make("span.note", ` page ${line.page}`),
      wrong.some((each) => each.change === "new") && [" ", make("span.new", "new")],
      wrong.some((each) => each.occurs === "no" && each.isText) && make("span.bad", " not in the document"),
    );
    const why = lazily(make("details.why", summary), () => matching.map((each) => card(each, { ...view, isAlone: true }, line)));
    const rows = Object.entries({ gold: "Gold", answer: "Answer" })
      .filter(([name]) => line[name])
      .map(([name, label]) =>
        make(
          `tr.${name}`,
          having(make("th", line.key ? label : `${label} ${line[name]}`), { scope: "row" }),
          columns.map((field) => cell(entry, field, name)),
        ),
      );
    return make("tbody", make("tr", having(make("td", why), { colSpan: columns.length + 1 })), rows);
  }

  function lineItems(entries, view) {
    const place = ({ line }) => line.gold ?? `z${line.answer}`;
    entries.sort((one, other) => place(one).localeCompare(place(other), "en", { numeric: true }));
    const [{ line, verdicts }] = entries;
    // The first column tends to name the row. Those with mistakes follow it, to be in view in a wide table.
    const fields = entries.flatMap((entry) => entry.line.cells.map(([field]) => field));
    const paired = entries.filter((entry) => entry.line.gold && entry.line.answer);
    const wrong = paired.flatMap((entry) => entry.matching.filter(isMistake).map((each) => each.field));
    const columns = [...new Set([fields[0], ...wrong, ...fields])];
    const head = make("thead", make("tr", make("th", "Row"), columns.map((field) => make("th", columnName(field, line.list)))));
    return make(
      "article.verdict.lines",
      make("header", make("h3", line.list), !view.isAlone && make("span.note", verdicts[0].id)),
      having(make("div.rows", make("table", head, entries.map((entry) => lineItem(entry, columns, view)))), { tabIndex: 0 }),
    );
  }

  // The line items of one list share a table, which stands where the first of them would.
  function cards(entries, view) {
    const groups = new Map();
    for (const entry of entries) {
      const key = entry.line ? JSON.stringify([entry.verdicts[0].id, entry.line.list]) : entry;
      groups.set(key, groups.get(key) ?? []).get(key).push(entry);
    }
    return [...groups.values()].map((group) => (group[0].line ? lineItems(group, view) : card(group[0].verdicts[0], view)));
  }

  function content(verdict, line) {
    const items = [...(verdict.gold ?? []), ...(verdict.answer ?? [])];
    const texts = items.flatMap(({ text, passage }) => [text?.join(""), passage?.join("")]);
    const cells = line ? [line.key, line.passage, ...line.cells.flatMap((each) => each.slice(1))] : [];
    return squeezed([verdict.id, verdict.field, ...texts, ...(verdict.alternatives ?? []), ...cells].join("\0"));
  }

  function tally(shown, listed, leftOut, wanted, search) {
    // What was left out has no text to search, and may lack a value for a filter.
    const groups = leftOut.filter((group) => wanted.every(([name, value]) => (group[name] ?? value) === value));
    const more = groups.reduce((sum, group) => sum + group.count, 0);
    if (!more) return listed ? `Showing ${number(shown)} of ${number(listed)}.` : "No mistake matches.";
    if (!search && groups.every((group) => wanted.every(([name]) => name in group))) {
      return `Showing ${number(shown)} of ${number(listed + more)}. This file leaves out ${number(more)} of them.`;
    }
    const start = listed ? `Showing ${number(shown)} of ${number(listed)} listed.` : "No listed mistake matches.";
    return `${start} This file leaves out ${number(more)} more that may match.`;
  }

  function drawMistakes(view, { entries, leftOut, pictures }) {
    // In the Space the address is Gradio's, and outlives the result.
    const hasAddress = document.body.matches(".fs-page");
    const all = [...entries.flatMap((entry) => entry.verdicts), ...leftOut];
    const option = (value, label) => having(make("option", label), { value });
    const search = having(make("input"), { type: "search", name: "search", placeholder: "Search", autocomplete: "off" });
    search.setAttribute("aria-label", "Search the mistakes");
    const selects = Object.entries(FILTERS).map(([name, [label, any, labels]]) => {
      const values = [...new Set(all.map((each) => each[name]))].filter(Boolean).sort();
      const offered = labels && values.length ? Object.keys(labels) : values;
      const select = make("select", option("", any), offered.map((value) => option(value, labels?.[value] ?? value)));
      select.setAttribute("aria-label", label);
      return having(select, { name, hidden: offered.length < 2 });
    });
    const controls = [search, ...selects];
    const chosen = (some) => some.filter(({ value }) => value).map(({ name, value }) => [name, value]);
    const [output, list] = [make("output.note"), make("div.verdicts")];
    const more = having(make("button", "Show more"), { type: "button", onclick: () => show(size + PAGE_SIZE) });
    let size, typedLast;

    function show(most) {
      size = most;
      const [wanted, text] = [chosen(selects), squeezed(search.value)];
      const matches = (verdict, line) =>
        wanted.every(([name, value]) => verdict[name] === value) &&
        (!text || (verdict.content ??= content(verdict, line)).includes(text));
      for (const entry of entries) entry.matching = entry.verdicts.filter((each) => matches(each, entry.line));
      const found = entries.filter((entry) => entry.matching.length);
      const count = (some) => some.reduce((sum, entry) => sum + entry.matching.length, 0);
      list.replaceChildren(...cards(found.slice(0, size), { pictures }));
      output.textContent = tally(count(found.slice(0, size)), count(found), leftOut, wanted, text);
      more.hidden = found.length <= size;
    }

    function set(address) {
      const asked = new URLSearchParams(address.startsWith(ADDRESS) ? address.slice(ADDRESS.length) : "");
      for (const control of controls) {
        const value = asked.get(control.name) ?? "";
        control.value = value;
        if (control !== search && control.value !== value) control.append(having(option(value, value), { selected: true }));
        if (value) control.hidden = false;
      }
      typedLast = false;
      show(PAGE_SIZE);
    }

    const filters = make("div.filters", controls);
    filters.addEventListener("input", ({ target }) => {
      show(PAGE_SIZE);
      // A search is one step back, however many letters it has.
      const step = typedLast && target === search ? "replaceState" : "pushState";
      if (hasAddress) history[step](null, "", ADDRESS + new URLSearchParams(chosen(controls)));
      typedLast = target === search;
    });
    view.append(filters, output, list, more);
    setters.set(view, set);
    set(hasAddress ? location.hash : "");
    if (hasAddress && location.hash.startsWith(ADDRESS)) view.parentElement.scrollIntoView();
  }

  function drawCase(view, { entries, pages, pictures }) {
    const drawn = pages.map((page) => fsCrop(page, pictures, described(page)) ?? make("p.note", `Page ${page.page} is left out, for its size.`));
    if (drawn.length) view.append(having(make("div.panel.pages", drawn), { tabIndex: 0 }));
    view.append(...cards(entries.map((entry) => ({ ...entry, matching: entry.verdicts })), { isAlone: true, pictures }));
  }

  // The Space replaces its views after this has run, and empties an old list to make the new one.
  function drawEmptyViews() {
    for (const view of document.querySelectorAll("[data-draw]:empty")) {
      const data = JSON.parse(view.nextElementSibling.textContent);
      if (view.dataset.draw === "mistakes") drawMistakes(view, data);
      else drawCase(view, data);
    }
  }
  new MutationObserver(drawEmptyViews).observe(document, { childList: true, subtree: true });
  drawEmptyViews();

  const listIn = (scope) => scope?.querySelector('[data-draw="mistakes"]');
  window.addEventListener("popstate", () => setters.get(listIn(document.querySelector(".fs-page")))?.(location.hash));
  document.addEventListener("click", (event) => {
    const link = event.target.closest(`a[href^="${ADDRESS}"]`);
    const view = listIn(link?.closest(".fs"));
    if (!view || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (document.body.matches(".fs-page")) history.pushState(null, "", link.hash);
    setters.get(view)(link.hash);
    view.parentElement.scrollIntoView();
  });
})();
