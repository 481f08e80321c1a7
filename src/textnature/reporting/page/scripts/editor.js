// Renaming and merging clusters in memory, and the command that saves the changes.

function quoteArgument(text) {
  return /^[\w./,:-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

function findPageDirectory() {
  if (location.protocol !== "file:") return ".";
  try {
    const path = decodeURIComponent(location.pathname).replace(/^\/(?=[A-Za-z]:\/)/, "");
    const host = location.host && `//${location.host}`;
    return host + (path.slice(0, path.lastIndexOf("/")) || "/");
  } catch {
    return "."; // The path is not UTF-8.
  }
}

const formatReviseCommand = (options) =>
  ["textnature revise", quoteArgument(findPageDirectory()), ...options].join(" ");

// Returns the options with the net effect of the edits, in the original numbers.
function listReviseOptions() {
  const { names, targets } = resolveEdits(state.edits);
  const originals = data.levels.cluster;
  const renames = [];
  const merges = [];
  originals.forEach(({ number, name }, index) => {
    if (targets[index] !== index) return;
    if (names[index] !== name)
      renames.push(`--rename ${quoteArgument(`${number}=${names[index]}`)}`);
    const sources = originals.filter((_, other) => other !== index && targets[other] === index);
    const numbers = [number, ...sources.map((source) => source.number)];
    if (sources.length) merges.push(`--merge ${numbers.join(",")}`);
  });
  return [...renames, ...merges];
}

function setEdits(edits) {
  updateState({ edits, partitions: buildPartitions(edits) });
}

const isEditable = (cluster) => cluster.kind === "cluster" && cluster.index >= 0;

// `scope` names the part of the page, so that focus can return to the button.
const createEditButton = (cluster, scope, text) =>
  createHtml(
    "button",
    {
      class: "link edit",
      "data-edit": cluster.index,
      "data-focus": `${scope}-edit-${cluster.index}`,
      "aria-label": `${text}: ${cluster.name}`,
    },
    text,
  );

// Returns the function that opens the dialog for the cluster at an index.
function initEditor() {
  const dialog = getElement("editor");
  const nameInput = getElement("editor-name");
  const targetSelect = getElement("editor-target");
  const getSelectedTarget = () => state.partitions.cluster.entries[targetSelect.value];
  let source = null;
  let defaultName = "";
  let focusScope = "";

  function openEditor(index, button) {
    source = state.partitions.cluster.entries[index];
    focusScope = button.dataset.focus.split("-")[0];
    getElement("editor-title").textContent = `Group ${source.number}`;
    nameInput.value = defaultName = source.name;
    const options = listEntries("cluster")
      .filter((cluster) => cluster !== source)
      .map((cluster) => createOption(cluster.index, `${cluster.name} (group ${cluster.number})`));
    setChildren(targetSelect, createOption(source.index, "No other group"), options);
    nameInput.setCustomValidity("");
    dialog.showModal();
    nameInput.select();
  }

  function applyEdit(event) {
    event.preventDefault();
    const target = getSelectedTarget();
    const name = nameInput.value.replace(/[\s\p{Cc}]+/gu, " ").trim();
    const isTaken = (other) => other !== source && other !== target && other.name === name;
    if (!name) nameInput.setCustomValidity("Enter a name.");
    else if (name !== target.name && listEntries("cluster").some(isTaken)) {
      nameInput.setCustomValidity("Another group has this name. Merge into it, or choose another.");
    }
    if (!nameInput.reportValidity()) return;
    dialog.close();
    if (target === source && name === source.name) return;
    setEdits([...state.edits, { source: source.index, target: target.index, name }]);
    const editButton = document.querySelector(`[data-focus="${focusScope}-edit-${target.index}"]`);
    (editButton ?? getElement("copy-command")).focus();
  }

  async function copyCommand() {
    const command = getElement("command");
    let isCopied = true;
    try {
      await navigator.clipboard.writeText(command.textContent);
    } catch {
      // The clipboard API needs a secure context and permission.
      getSelection().selectAllChildren(command);
      isCopied = document.execCommand("copy");
    }
    getElement("copy-command").textContent = isCopied ? "Copied" : "Press Ctrl-C";
  }

  function revertEdits(keptCount) {
    setEdits(state.edits.slice(0, keptCount));
    if (getElement("changes").hidden) getElement("themes-headline").focus({ preventScroll: true });
  }

  targetSelect.addEventListener("change", () => {
    if (nameInput.value === defaultName) nameInput.value = getSelectedTarget().name;
    defaultName = getSelectedTarget().name;
  });
  dialog.addEventListener("input", () => nameInput.setCustomValidity(""));
  getElement("editor-form").addEventListener("submit", applyEdit);
  getElement("editor-cancel").addEventListener("click", () => dialog.close());
  getElement("copy-command").addEventListener("click", copyCommand);
  getElement("undo").addEventListener("click", () => revertEdits(state.edits.length - 1));
  getElement("reset-edits").addEventListener("click", () => revertEdits(0));
  observeState(["edits"], () => {
    const options = listReviseOptions();
    getElement("changes").hidden = options.length === 0;
    getElement("change-count").textContent = `${formatCount(options.length, "unsaved change")}.`;
    getElement("command").textContent = formatReviseCommand(options);
    getElement("copy-command").textContent = "Copy";
  });
  return openEditor;
}
