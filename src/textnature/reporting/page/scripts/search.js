// The searchable list of documents.

const SNIPPET_LEAD = 36;
// Where a query can match: the name of its button, and the suffix of the count.
const SCOPES = {
  text: ["In the text", ""],
  phrase: ["As a phrase", ", as a phrase"],
  label: ["In the label", ", by label"],
  id: ["In the id", ", by id"],
};

// The most typical document of each cluster is listed first.
const typicalRows = new Set(data.levels.cluster.flatMap((cluster) => cluster.typicalRow ?? []));
const sortedRows = [...typicalRows, ...allRows.filter((row) => !typicalRows.has(row))];
const getListedRows = () => state.matches ?? sortedRows;

// Returns, for each scope, the matches among `rows` and the terms to highlight in their texts.
function searchRows(rows, terms) {
  const textRows = rows.filter((row) => hasAllTerms(getText(row), terms));
  const isLabelMatch = data.labels.map(({ name }) => hasAllTerms(name, terms));
  const phrase = [createTerm(terms.map((term) => term.text).join(" "), true)];
  const isWordList = terms.length > 1 && terms.every((term) => !term.isPhrase);
  const phraseRows = isWordList ? textRows.filter((row) => hasAllTerms(getText(row), phrase)) : [];
  const phraseSet = new Set(phraseRows);
  return {
    text: { terms, rows: [...phraseRows, ...textRows.filter((row) => !phraseSet.has(row))] },
    phrase: { terms: phrase, rows: phraseRows },
    label: { terms: [], rows: rows.filter((row) => isLabelMatch[documents.label[row]]) },
    id: { terms: [], rows: rows.filter((row) => hasAllTerms(documents.id[row], terms)) },
  };
}

function createSnippet(row) {
  if (!data.hasTexts) return getCluster(row).name;
  const text = getText(row);
  const hit = state.terms.length > 0 && findHit(text, state.terms[0]);
  if (!hit) return getPreview(row);
  const start = Math.max(0, hit[0] - SNIPPET_LEAD);
  const lead = sliceText(text, start, hit[0]);
  const snippet =
    (start ? `…${lead.replace(/^\S*\s/, "")}` : lead) +
    sliceText(text, hit[0], hit[1] + PREVIEW_LENGTH);
  return markHits(snippet, findAllHits(snippet, state.terms));
}

function createListItem(row) {
  const preview = createHtml("span", { class: "preview", dir: "auto" }, createSnippet(row));
  const attributes = { "data-row": row, "data-focus": `match-${row}` };
  return createHtml("li", {}, createHtml("button", attributes, createDocumentName(row), preview));
}

function fillFilters() {
  const createOptions = (entries) =>
    entries.map(({ key, name, rows }) =>
      createOption(key, `${name} (${formatNumber(rows.length)})`),
    );
  const createGroup = (level) => {
    const entries = level === "cluster" ? listClusters(level) : listEntries(level);
    const label = formatCount(listEntries(level).length, getLevelNoun(level));
    return createHtml("optgroup", { label }, createOptions(entries));
  };
  const fillSelect = (id, prompt, options) => {
    const select = getElement(id);
    if (!select) return;
    // A filter on a merged cluster follows its documents.
    const [kind, index] = select.value.split(":");
    const target = kind === "cluster" ? (resolveEdits(state.edits).targets[index] ?? index) : index;
    setChildren(select, createOption("", prompt), options);
    select.value = `${kind}:${target}`;
    if (select.selectedIndex < 0) select.value = "";
  };
  fillSelect("filter", "All groups", LEVELS.map(createGroup));
  fillSelect("label-filter", "All labels", createOptions(listEntries("label")));
  fillSelect("facet-filter", `Any ${data.facetColumn}`, createOptions(listEntries("facet")));
}

function saveDocuments() {
  const predictions = new Map(data.predictions.map(({ row, label }) => [row, label]));
  const levelColumns = LEVELS.filter((level) => level !== "cluster").flatMap((level) => [
    { key: level, get: (row) => getEntry(level, row)?.number },
    { key: `${level}_name`, get: (row) => getEntry(level, row)?.name },
  ]);
  const columns = [
    { key: "id", get: (row) => documents.id[row] },
    ...createClusterColumns(getCluster),
    { key: "confidence", get: (row) => documents.confidence[row] },
    { key: "label", get: (row) => getEntry("label", row)?.name },
    { key: "predicted_label", get: (row) => predictions.get(row) },
    ...levelColumns,
    timeline && { key: "period", get: (row) => periods[documents.period[row]]?.start },
    data.facetColumn !== null && { key: "facet", get: (row) => getEntry("facet", row)?.name },
    data.hasTexts && { key: "text", get: getText },
  ];
  saveRows(
    "documents",
    tabulateRecords(state.matches?.toSorted((a, b) => a - b) ?? allRows, columns),
  );
}

// Returns the function that lists the documents of the cluster or label with a key.
function initSearch() {
  const query = getElement("query");
  const list = getElement("matches");
  const filters = [...document.querySelectorAll(".filters select")];
  const showRows = createPager(list, getElement("more"), createListItem, 40);

  function applySearch(changes = { selected: null }) {
    const entries = filters.map((select) => findEntry(select.value)).filter(Boolean);
    const rows = sortedRows.filter((row) =>
      entries.every(({ kind, index }) => state.partitions[kind].indices[row] === index),
    );
    const terms = state.texts ? parseQuery(query.value) : [];
    if (!terms.length) {
      setChildren(getElement("scopes"));
      return showMatches({ terms, rows: entries.length ? rows : null }, "text", changes);
    }
    const results = searchRows(rows, terms);
    const scopes = Object.keys(SCOPES).filter((scope) => results[scope].rows.length);

    function selectScope(selectedScope, changes) {
      const createButton = (scope) =>
        createHtml(
          "button",
          {
            "aria-pressed": scope === selectedScope,
            "data-focus": `scope-${scope}`,
            onclick: () => preserveFocus(() => selectScope(scope, {})),
          },
          `${SCOPES[scope][0]}: ${formatNumber(results[scope].rows.length)}`,
        );
      const shownScopes = [...new Set(data.hasTexts ? ["text", ...scopes] : scopes)];
      setChildren(getElement("scopes"), shownScopes.length > 1 && shownScopes.map(createButton));
      showMatches(results[selectedScope], selectedScope, changes);
    }
    selectScope(scopes[0] ?? "text", changes);
  }

  function showMatches({ rows, terms }, scope, changes) {
    const prefix = rows ? `${formatNumber(rows.length)} of ` : "";
    getElement("count").textContent = state.texts
      ? prefix + formatCount(allRows.length, "document") + SCOPES[scope][1]
      : "Loading the texts…";
    updateState({ ...changes, matches: rows, terms });
    showRows(getListedRows());
    getElement("results").scrollTop = 0;
  }

  query.addEventListener("input", () => applySearch());
  query.addEventListener("keydown", (event) => {
    const [row] = state.matches ?? [];
    if (event.key !== "Enter" || event.isComposing || row === undefined) return;
    event.preventDefault(); // Focus moves to a button, which the same key press would click.
    updateState({ selected: row });
  });
  for (const select of filters) select.addEventListener("change", () => applySearch());
  getElement("save-documents").addEventListener("click", saveDocuments);
  getElement("search-limit").textContent = describeSearchLimit();
  bindRenderer(["partitions", "texts"], () => {
    fillFilters();
    applySearch({});
  });
  observeState(["colorBy"], () => showRows(getListedRows(), list.children.length));

  return function showEntry(key) {
    query.value = "";
    for (const select of filters) select.value = "";
    const select = getElement(key.startsWith("label") ? "label-filter" : "filter");
    select.value = key;
    applySearch();
    getElement("explore").scrollIntoView();
    select.focus({ preventScroll: true });
  };
}
