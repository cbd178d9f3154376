// The browser's half of forms.py. What it keeps is in sessionStorage, which ends with the browser's tab.
{
  const MENDING_PAUSE_MS = 600;
  // A browser may forbid storage or run out of it. The form works all the same.
  const recall = (key) => {
    try {
      return JSON.parse(sessionStorage.getItem(`typed-extraction/1/${key}`));
    } catch {
      return null;
    }
  };
  const remember = (key, value) => {
    try {
      sessionStorage.removeItem(`typed-extraction/1/${key}`);
      sessionStorage.setItem(`typed-extraction/1/${key}`, JSON.stringify(value));
    } catch {}
  };
  const plainFile = ({ path, url, orig_name, size }) => ({ path, url, orig_name, size, meta: { _type: "gradio.FileData" } });
  const plain = (value) => (Array.isArray(value) ? (value.length ? value.map(plainFile) : null) : value);
  const digest = (values) => JSON.stringify(values.map((value) => plain(value) || null));
  const isGone = (file) =>
    fetch(file.url, { method: "HEAD", cache: "no-store" }).then(({ status }) => status === 403 || status === 404, () => false);

  class Form {
    constructor(name) {
      this.name = name;
      this.expired = new Map();
      this.requests = []; // The form as each one sent it, or null for an example.
    }

    get answer() {
      return document.getElementById(`${this.name}-answer`);
    }

    async restore(defaults, names, isQuick) {
      const kept = recall(this.name) ?? {};
      const values = await Promise.all(
        names.map(async (name, at) => {
          const value = name in kept ? kept[name] : defaults[at];
          if (!Array.isArray(value) || !(await Promise.all(value.map(isGone))).includes(true)) return value;
          this.expired.set(name, value.length > 1 ? `${value.length} files` : value[0].orig_name);
          return null;
        }),
      );
      Object.assign(this, { names, isQuick, now: digest(values) });
      if (isQuick) this.scored = digest(defaults);
      this.show();
      if (this.isStale) this.scoreSoon();
      return values;
    }

    changed(values) {
      if (!this.names) return; // What was kept has not been read yet.
      remember(this.name, Object.fromEntries(this.names.map((name, at) => [name, plain(values[at])])));
      this.names.forEach((name, at) => values[at]?.length && this.expired.delete(name));
      this.now = digest(values);
      this.show();
      if (this.isQuick && (this.waiting || this.answer?.querySelector(".fs-notices"))) this.scoreSoon();
    }

    scoreSoon() {
      clearTimeout(this.waiting);
      this.waiting = setTimeout(() => {
        this.waiting = null;
        if (!this.isStale) return;
        const button = document.getElementById(`${this.name}-score`);
        this.isUnasked = Boolean(button);
        button?.click();
      }, MENDING_PAUSE_MS);
    }

    get isStale() {
      return Boolean(this.scored) && this.scored !== this.now;
    }

    sent([, ...values]) {
      clearTimeout(this.waiting);
      Object.assign(this, { waiting: null, scrolls: !this.isUnasked, isUnasked: false });
      return [this.requests.push(digest(values.slice(0, this.names.length))), ...values];
    }

    sentExample() {
      this.scrolls = true;
      return [this.requests.push(null)];
    }

    answered([number]) {
      if (!number) return;
      Object.assign(this, { scored: this.requests[number - 1], hasFailed: false });
      this.reveal();
    }

    failed() {
      this.hasFailed = true;
      this.reveal();
    }

    reveal() {
      this.show();
      // The result is drawn a moment after it arrives, and the page is too short to scroll until then.
      setTimeout(() => {
        if (this.isQuick) markSlip(this.isStale ? null : this.answer?.querySelector("[data-editor]"));
        const top = this.answer?.getBoundingClientRect().top;
        if (this.scrolls && (top < 0 || top > innerHeight / 2)) this.answer.scrollIntoView({ block: "start" });
      }, 150);
    }

    show() {
      if (!this.answer) return; // Gradio draws a tab when it is first opened.
      this.answer.toggleAttribute("data-stale", this.isStale);
      this.answer.toggleAttribute("data-failed", Boolean(this.hasFailed));
      for (const [name, what] of this.expired) {
        refuseUpload(document.getElementById(name), `The server no longer has ${what}. Upload again.`);
      }
    }
  }

  const forms = new Map();
  window.fsForm = (name) => forms.get(name) ?? forms.set(name, new Form(name)).get(name);

  const TABS = '[role="tab"], .overflow-dropdown button'; // Those that do not fit are in a menu.
  document.addEventListener("click", (event) => {
    const tab = event.target.closest?.(TABS);
    if (!tab) return;
    remember("tab", tab.textContent.trim());
    setTimeout(() => forms.forEach((form) => form.show()), 500);
  }, true);
  window.fsReopenTab = () => {
    [...document.querySelectorAll(TABS)].find((tab) => tab.textContent.trim() === recall("tab"))?.click();
  };
}
