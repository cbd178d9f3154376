// Additions to Gradio's code editors, which are CodeMirror.
{
  // CodeMirror would indent, which leaves no way out by keyboard.
  document.addEventListener("keydown", (event) => {
    if (event.key === "Tab" && event.target.closest?.(".cm-editor")) event.stopPropagation();
  }, true);

  const editorOf = (name) => document.querySelector(`#${name} .cm-content`)?.cmTile?.root?.view;
  let marked = null;

  const locate = ({ dataset }) => {
    const editor = editorOf(dataset.editor);
    if (!editor || dataset.line > editor.state.doc.lines) return null;
    const line = editor.state.doc.line(Number(dataset.line));
    const at = line.from + [...line.text].slice(0, dataset.column - 1).join("").length; // Python counts code points.
    return { editor, doc: editor.state.doc, line, at };
  };

  const highlight = (name, from, to) => {
    const range = new Range();
    const [start, end] = [from, to].map((at) => marked.editor.domAtPos(at));
    range.setStart(start.node, start.offset);
    range.setEnd(end.node, end.offset);
    CSS.highlights.set(name, new Highlight(range));
  };

  const draw = () => {
    for (const name of ["slip-line", "slip"]) CSS.highlights?.delete(name);
    if (!marked || !CSS.highlights || marked.editor.state.doc !== marked.doc) return;
    const { line, at } = marked;
    highlight("slip-line", line.from, line.to);
    highlight("slip", Math.max(line.from, at - 1), Math.min(line.to, at + 1));
  };
  const redrawing = new MutationObserver(draw); // The editor draws only the lines in sight.

  // Marks the slip that a result names, until the text changes.
  window.markSlip = (button) => {
    redrawing.disconnect();
    marked = button && locate(button);
    if (marked) redrawing.observe(marked.editor.contentDOM, { childList: true, subtree: true, characterData: true });
    draw();
  };

  document.addEventListener("click", (event) => {
    const button = event.target.closest?.("button[data-editor]");
    const place = button && locate(button);
    place?.editor.focus();
    place?.editor.dispatch({ selection: { anchor: place.at }, scrollIntoView: true });
  });
}
