// Saving files, and tables as CSV.

// By the id of a table, a function that returns its rows, header first.
const tableExports = new Map();

function downloadFile(name, type, content) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  createHtml("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function formatCsvCell(value) {
  if (typeof value === "number") return String(Number(value.toFixed(6)));
  if (!value) return "";
  // A spreadsheet would run a cell that starts like a formula.
  const isFormula =
    /^'*([\t\r]|\s*[-=+@＝＋－＠])/.test(value) && !/^[-+]?\d+(\.\d+)?$/.test(value);
  return `"${isFormula ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

function saveRows(name, rows) {
  const lines = rows.map((row) => `${row.map(formatCsvCell).join(",")}\r\n`);
  downloadFile(`${name}.csv`, "text/csv", `\ufeff${lines.join("")}`);
}

// Returns a header and a row for each record, from the columns that have a `key`.
function tabulateRecords(records, columns) {
  const exported = columns.filter((column) => column?.key);
  const getCells = (record) => exported.map((column) => column.get(record));
  return [exported.map((column) => column.key), ...records.map(getCells)];
}

// The exported columns that identify the cluster `getOwner(record)`.
const createClusterColumns = (getOwner) => [
  { key: "cluster", get: (record) => getOwner(record)?.number },
  { key: "cluster_name", get: (record) => getOwner(record)?.index >= 0 && getOwner(record).name },
];
