// Lists that show their records a page at a time.

const MAX_PRINTED_COUNT = 1000;

// Returns `show(records, count)`, which refills `list` with the first `count` records.
function createPager(list, moreButton, createItem, pageSize) {
  let records = [];

  function appendItems(count) {
    const start = list.children.length;
    appendChildren(list, records.slice(start, start + count).map(createItem));
    const remainingCount = records.length - list.children.length;
    moreButton.hidden = remainingCount === 0;
    moreButton.textContent = `Show more (${formatNumber(remainingCount)} left)`;
    moreButton.dataset.printed = `${formatNumber(remainingCount)} more are in the CSV download.`;
    return list.children[start];
  }

  moreButton.addEventListener("click", () => {
    const firstItem = appendItems(Math.max(pageSize, 100));
    // The button has moved away or is hidden, so focus goes to the first new item.
    const target =
      firstItem.querySelector("button") ?? populateElement(firstItem, { tabindex: -1 }, []);
    target.focus();
  });

  return function show(newRecords, count = pageSize) {
    records = newRecords;
    list.replaceChildren();
    appendItems(count);
  };
}

// Keeps `list` filled from `getRecords`, expanded when printing. Returns its render function.
function bindPagedList(list, container, { getRecords, createItem, pageSize = 15 }) {
  const moreButton = createHtml("button", { class: "link more" });
  container.append(moreButton);
  const show = createPager(list, moreButton, createItem, pageSize);
  let screenCount = pageSize;
  let wasPrinting = false;
  function render() {
    if (!wasPrinting) screenCount = Math.max(pageSize, list.children.length);
    wasPrinting = state.isPrinting;
    show(getRecords(), state.isPrinting ? Math.max(MAX_PRINTED_COUNT, screenCount) : screenCount);
  }
  bindRenderer(["partitions", "texts", "isPrinting"], render);
  return render;
}

// Fills the element `id` with a button for each level, if there are several.
// Returns a function that gives the selected level.
function createLevelSwitch(id, initialLevel, onChange) {
  let selectedLevel = initialLevel;
  const createButton = (level) =>
    createHtml(
      "button",
      {
        "aria-pressed": level === selectedLevel,
        "data-focus": `${id}-${level}`,
        onclick: () => {
          selectedLevel = level;
          preserveFocus(render);
          onChange();
        },
      },
      formatCount(listEntries(level).length, getLevelNoun(level)),
    );
  const render = () => setChildren(getElement(id), LEVELS.length > 1 && LEVELS.map(createButton));
  bindRenderer(["partitions"], render);
  return () => selectedLevel;
}
