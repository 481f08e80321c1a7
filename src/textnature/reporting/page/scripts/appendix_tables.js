// The tables of phrases, shared text and skipped documents.

function initAppendixTables() {
  const createPhrases = (_, { phrases }) =>
    phrases.map((phrase) => [createHtml("bdi", { class: "phrase" }, phrase), " "]);
  // Phrases belong to a label or to a cluster, which may have been renamed since.
  const getOwnerName = ({ of }) => {
    const index =
      data.phraseOwner === "group" ? data.levels.cluster.findIndex(({ name }) => name === of) : -1;
    return state.partitions.cluster.entries[index]?.name ?? of;
  };
  createTable("phrases", {
    getRecords: () => data.phrases,
    columns: [
      {
        title: data.phraseOwner === "group" ? "Group" : "Label",
        key: data.phraseOwner,
        get: getOwnerName,
      },
      {
        title: "Phrases",
        key: "phrases",
        style: "prose",
        get: ({ phrases }) => phrases.join(", "),
        format: createPhrases,
      },
    ],
  });
  createTable("shared-text", {
    getRecords: () => data.setAside,
    pageSize: 8,
    columns: [
      { title: "Passage", key: "passage", get: ({ excerpt }) => excerpt ?? "(left out)" },
      {
        ...COUNT_COLUMN,
        title: "Characters in all",
        key: "characters",
        get: (passage) => passage.characters,
      },
      {
        ...COUNT_COLUMN,
        title: "Documents",
        key: "documents",
        get: (passage) => passage.documents,
      },
    ],
  });
  createTable("skipped-documents", {
    getRecords: () => data.skipped,
    columns: [
      { title: "Document", key: "id", get: ({ id }) => id },
      { title: "Reason", key: "reason", get: ({ reason }) => reason },
    ],
  });
}
