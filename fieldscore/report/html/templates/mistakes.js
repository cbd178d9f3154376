// Draws the lists of verdicts from the data beside them. Users' text enters the page only as text nodes.
(() => {
  const PAGE_SIZE = 20;
  const LONGEST_RUN = 260;
  const ITEMS_AT_FIRST = 4;
  const ROWS_AT_FIRST = 5;
  const MOST_PRINTED_UNASKED = 200; // Fields and line items. Of a longer list, what is on the screen is printed.
  const MOST_PRINTED_COLUMNS = 7;
  const FILTERS = {
    change: ["Against the baseline", "New or not", { new: "New mistakes", old: "The baseline's too" }],
    cause: ["Cause", "Any cause"],
    outcome: ["Outcome", "Any outcome"],
    family: ["Family", "Any family"],
    type: ["Type", "Any type"],
    field: ["Field", "Any field"],
    id: ["Document", "Any document"],
    rows: [
      "Whole rows",
      "Any row",
      { wrong: "In wrong rows", lost: "In lost rows", invented: "In invented rows", other: "Not lost or invented" },
    ],
    items: ["Items of lists", "Any item", { invented: "With invented items", missed: "With missed items" }],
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

  function goTo(section) {
    section.scrollIntoView();
    section.querySelector("h2").focus({ preventScroll: true });
  }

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
        verdict.cause && make("span.cause", `cause: ${verdict.cause}`),
        make("span.note", verdict.type, !isAlone && ` · ${verdict.id}`),
        verdict.change === "new" && make("span.new", "new"),
        verdict.confidence && make("span.confidence", `${verdict.confidence} confident`),
      ),
      verdict.description && make("p.description", verdict.description),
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
      return make(text == null ? "td.blank" : "td", text ?? nothing());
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
    // A lost or invented row's title already says the usual cause.
    const causes = new Set(wrong.map(({ cause }) => cause).filter((cause) => !["lost row", "extra row", "failed"].includes(cause)));
    const summary = make(
      "summary",
      line.key && [make("code.key", line.key), " "],
      title,
      causes.size && [" ", make("span.cause", `cause: ${[...causes].join(", ")}`)],
      !line.answer && verdicts[0].answer && make("span.note", " The whole list was answered with ", value([verdicts[0].answer[0].text.join("")])),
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
          columns.map((field) => {
            const made = cell(entry, field, name);
            made.dataset.column = columnName(field, line.list);
            return made;
          }),
        ),
      );
    return make("tbody", make("tr", having(make("td", why), { colSpan: columns.length + 1 })), rows);
  }

  const cellText = ({ line, verdicts }, [field, gold, answer]) => {
    const verdict = verdicts.find((each) => each.field === field);
    return verdict ? verdict[line.gold ? "gold" : "answer"]?.map(({ text }) => text?.join("")).join() : (gold ?? answer);
  };

  // The column that best tells the rows apart, then those with most mistakes, then the rest by how much they vary.
  function tellingFirst(entries) {
    const columns = new Map();
    for (const entry of entries) {
      for (const each of entry.line.cells) {
        if (!columns.has(each[0])) columns.set(each[0], { field: each[0], texts: new Set(), mistakes: 0 });
        const text = cellText(entry, each);
        if (text) columns.get(each[0]).texts.add(text);
      }
      if (entry.line.gold && entry.line.answer) for (const { field } of entry.matching.filter(isMistake)) columns.get(field).mistakes++;
    }
    const [first, ...rest] = [...columns.values()].sort((one, other) => other.texts.size - one.texts.size);
    return [first, ...rest.sort((one, other) => other.mistakes - one.mistakes)].map(({ field }) => field);
  }

  // Adds the first things to `holder`, and returns a button that adds more below them. What is drawn stays as it is.
  function paged(holder, things, atFirst, label, draw, onMore) {
    let size = 0;
    const add = (count) => {
      const added = things.slice(size, (size += count)).map(draw);
      holder.append(...added);
      more.hidden = size >= things.length;
      more.textContent = label(things.length - size);
      return added;
    };
    const more = having(make("button.more"), { type: "button" });
    more.onclick = () => {
      having(add(PAGE_SIZE)[0], { tabIndex: -1 }).focus();
      onMore?.();
    };
    more.addRest = () => add(things.length);
    add(atFirst);
    return more;
  }

  function lineItems(entries, view) {
    const place = ({ line }) => line.gold ?? `z${line.answer}`;
    const inOrder = new Intl.Collator("en", { numeric: true }).compare;
    entries.sort((one, other) => inOrder(place(one), place(other)));
    const [{ line, verdicts }] = entries;
    const columns = tellingFirst(entries);
    const head = make("thead", make("tr", make("th", "Row"), columns.map((field) => make("th", columnName(field, line.list)))));
    const table = make(columns.length > MOST_PRINTED_COLUMNS ? "table.broad" : "table", head);
    const draw = (entry) => {
      view.shown?.add(entry);
      return lineItem(entry, columns, view);
    };
    return make(
      "article.verdict.lines",
      make("header", make("h3", line.list), !view.isAlone && make("span.note", verdicts[0].id)),
      having(make("div.rows", table), { tabIndex: 0 }),
      paged(table, entries, view.rowsAtFirst, (left) => `Show further rows (${number(left)} left)`, draw, view.onMore),
    );
  }

  // The line items of one list share a table, which stands where the first of them would.
  function grouped(entries) {
    const groups = new Map();
    for (const entry of entries) {
      const key = entry.line ? JSON.stringify([entry.verdicts[0].id, entry.line.list]) : entry;
      groups.set(key, groups.get(key) ?? []).get(key).push(entry);
    }
    return [...groups.values()];
  }

  function drawGroup(group, view) {
    if (group[0].line) return lineItems(group, view);
    view.shown?.add(group[0]);
    return card(group[0].verdicts[0], view);
  }

  // A verdict's values for a filter. A wrong row is neither lost nor invented, so it has two.
  function valuesOf(verdict, name) {
    if (name === "items") return [verdict.gold, verdict.answer].flatMap((side) => side?.map(({ state }) => state) ?? []);
    return name === "rows" && verdict.rows === "wrong" ? ["wrong", "other"] : [verdict[name]];
  }

  function content(verdict, line) {
    const items = [...(verdict.gold ?? []), ...(verdict.answer ?? [])];
    const texts = items.flatMap(({ text, passage }) => [text?.join(""), passage?.join("")]);
    const cells = line ? [line.key, line.passage, ...line.cells.flatMap((each) => each.slice(1))] : [];
    return squeezed([verdict.id, verdict.field, verdict.description, ...texts, ...(verdict.alternatives ?? []), ...cells].join("\0"));
  }

  function tally(shown, listed, leftOut, wanted, search) {
    // What was left out has no text to search, and may lack a value for a filter.
    const counts = wanted.some(([name]) => name === "id") ? leftOut.byDocument : leftOut.byField;
    const groups = counts.filter((group) => wanted.every(([name, value]) => !(name in group) || valuesOf(group, name).includes(value)));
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
    const all = [...entries.flatMap((entry) => entry.verdicts), ...leftOut.byField, ...leftOut.byDocument];
    const option = (value, label) => having(make("option", label), { value });
    const search = having(make("input"), { type: "search", name: "search", placeholder: "Search", autocomplete: "off" });
    search.setAttribute("aria-label", "Search the mistakes");
    const selects = Object.entries(FILTERS).map(([name, [label, any, labels]]) => {
      const values = [...new Set(all.flatMap((each) => valuesOf(each, name)))].filter(Boolean).sort();
      const offered = labels && values.length ? Object.keys(labels) : values;
      const select = make("select", option("", any), offered.map((value) => option(value, labels?.[value] ?? value)));
      select.setAttribute("aria-label", label);
      return having(select, { name, hidden: offered.length < 2 });
    });
    const controls = [search, ...selects];
    const chosen = (some) => some.filter(({ value }) => value).map(({ name, value }) => [name, value]);
    const [output, printed, list] = [make("output.note"), make("p.note.printed"), make("div.verdicts")];
    let more = make("button");
    let typedLast, current;

    function show() {
      const [wanted, text] = [chosen(selects), squeezed(search.value)];
      const matches = (verdict, line) =>
        wanted.every(([name, value]) => valuesOf(verdict, name).includes(value)) &&
        (!text || (verdict.content ??= content(verdict, line)).includes(text));
      for (const entry of entries) entry.matching = entry.verdicts.filter((each) => matches(each, entry.line));
      const found = entries.filter((entry) => entry.matching.length);
      const count = (some) => some.reduce((sum, entry) => sum + entry.matching.length, 0);
      const [groups, shown] = [grouped(found), new Set()];
      const onMore = () => (output.textContent = tally(count([...shown]), count(found), leftOut, wanted, text));
      const rowsAtFirst = Math.max(ROWS_AT_FIRST, Math.floor(PAGE_SIZE / groups.filter(([{ line }]) => line).length));
      list.replaceChildren();
      const draw = (group) => drawGroup(group, { pictures, shown, rowsAtFirst, onMore });
      more.replaceWith((more = paged(list, groups, PAGE_SIZE, () => "Show more", draw, onMore)));
      onMore();
      const named = controls.filter(({ value }) => value).map((each) => `${each.getAttribute("aria-label")}: ${each.selectedOptions?.[0].text ?? each.value}. `);
      printed.textContent = named.join("");
      view.beforePrint = () => {
        if (found.length > MOST_PRINTED_UNASKED) return;
        more.addRest();
        for (const each of list.querySelectorAll(".fs-more")) each.addRest();
        onMore();
      };
    }

    function set(address) {
      if (hasAddress && address === current) return;
      current = address;
      const asked = new URLSearchParams(address.startsWith(ADDRESS) ? address.slice(ADDRESS.length) : "");
      for (const control of controls) {
        const value = asked.get(control.name) ?? "";
        control.value = value;
        if (control !== search && control.value !== value) control.append(having(option(value, value), { selected: true }));
        if (value) control.hidden = false;
      }
      typedLast = false;
      show();
    }

    const filters = make("div.filters", controls);
    filters.addEventListener("input", ({ target }) => {
      show();
      // A search is one step back, however many letters it has.
      const step = typedLast && target === search ? "replaceState" : "pushState";
      if (hasAddress) history[step](null, "", (current = ADDRESS + new URLSearchParams(chosen(controls))));
      typedLast = target === search;
    });
    view.append(filters, printed, output, list, more);
    setters.set(view, set);
    set(hasAddress ? location.hash : "");
    if (hasAddress && location.hash.startsWith(ADDRESS)) goTo(view.parentElement);
  }

  function drawCase(view, { entries, pages, pictures }) {
    const drawn = pages.map((page) => fsCrop(page, pictures, described(page)) ?? make("p.note", `Page ${page.page} is left out, for its size.`));
    if (drawn.length) view.append(having(make("div.panel.pages", drawn), { tabIndex: 0 }));
    const groups = grouped(entries.map((entry) => ({ ...entry, matching: entry.verdicts })));
    view.append(...groups.map((group) => drawGroup(group, { isAlone: true, pictures, rowsAtFirst: entries.length })));
  }

  // The Space replaces its views after this has run, and empties an old list to make the new one.
  function drawEmptyViews() {
    for (const view of document.querySelectorAll("[data-draw]:empty")) {
      const data = JSON.parse(view.nextElementSibling.textContent);
      for (const verdict of data.entries.flatMap((entry) => entry.verdicts)) verdict.description = data.descriptions[verdict.description];
      if (view.dataset.draw === "mistakes") drawMistakes(view, data);
      else drawCase(view, data);
    }
  }
  new MutationObserver(drawEmptyViews).observe(document, { childList: true, subtree: true });
  drawEmptyViews();

  const listIn = (scope) => scope?.querySelector('[data-draw="mistakes"]');
  window.addEventListener("beforeprint", () => listIn(document)?.beforePrint());
  window.addEventListener("popstate", () => setters.get(listIn(document.querySelector(".fs-page")))?.(location.hash));
  document.addEventListener("click", (event) => {
    const link = event.target.closest('.fs a[href^="#"]');
    const section = link?.closest(".fs").querySelector(`section[id="${link.hash.slice(1).split("?")[0]}"]`);
    if (!section || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    // A link of the contents keeps the filters, and so the address. Going back still returns to the link.
    const filters = link.hash.startsWith(ADDRESS) && link.hash;
    if (document.body.matches(".fs-page")) history.pushState(null, "", filters || location.href);
    if (filters) setters.get(listIn(section))(filters);
    goTo(section);
  });
})();
