// Tables of records. A column has `get(record)`, a `title` if it is shown, a `key` if it is
// exported, and optionally `format(value, record)` and a `style` class.

const COUNT_COLUMN = { style: "number", format: formatNumber };
const PERCENT_COLUMN = { style: "number", format: formatPercent };
const DECIMAL_COLUMN = { style: "number", format: (value) => value.toFixed(2) };

// These columns are for records with a `row`.
const DOCUMENT_COLUMN = {
  title: "Document",
  key: "id",
  get: ({ row }) => documents.id[row],
  format: (_, { row }) => createDocumentLink(row),
};
const TEXT_COLUMNS = data.hasTexts
  ? [
      {
        title: "Excerpt",
        style: "prose",
        get: ({ row }) => getPreview(row),
        format: (text) => createHtml("bdi", { class: "preview" }, text),
      },
      { key: "text", get: ({ row }) => getText(row) },
    ]
  : [];

// Fills the element `id`, if the page has it. Returns the function that refreshes the rows.
function createTable(id, { columns, getRecords, pageSize }) {
  const container = getElement(id);
  if (!container) return null;
  const shownColumns = columns.filter((column) => column?.title);
  const createCell = (record, { title, get, format = createBdi, style = "" }, index) => {
    const value = get(record) ?? "";
    const attributes = index ? { class: style, "data-title": title } : { scope: "row" };
    return createHtml(index ? "td" : "th", attributes, value !== "" && format(value, record));
  };
  const createItem = (record) =>
    createHtml(
      "tr",
      {},
      shownColumns.map((column, index) => createCell(record, column, index)),
    );
  const headers = shownColumns.map(({ title, style = "" }) =>
    createHtml("th", { scope: "col", class: style }, title),
  );
  const head = createHtml("thead", {}, createHtml("tr", {}, headers));
  const body = createHtml("tbody");
  container.append(createHtml("table", { class: "records" }, head, body));
  tableExports.set(id, () => tabulateRecords(getRecords(), columns));
  return bindPagedList(body, container, { getRecords, createItem, pageSize });
}
