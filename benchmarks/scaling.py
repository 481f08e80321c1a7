"""Every command and call, on three shapes of corpus, at a usual size and at ten times it.

python -m benchmarks.scaling DATA
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import textnature
from benchmarks.timing import publish_table, time_call, time_command, write_texts
from textnature import CompressionDistance, Corpus, Distorter, TextClusterer


def load_corpora(data_directory):
    """Yield (title, texts, labels). Each smaller corpus is a prefix of the larger one."""
    for name, kind, base_size in (
        ("headlines.csv", "headlines", 1000),
        ("newsgroups-all.jsonl", "posts", 500),
    ):
        corpus = Corpus.read(data_directory / name)
        for size in (base_size, 10 * base_size):
            yield f"{size:,} {kind}", corpus.texts[:size], corpus.labels[:size]
    novels = Corpus.read(data_directory / "british-fiction")
    for size in (100, 1000):
        truncated_texts = [text[: 1000 * size] for text in novels.texts]
        yield f"26 novels, to {size:,} kB", truncated_texts, novels.labels


def benchmark_commands(directory, texts, labels):
    def write_table(name, rows):
        return write_texts(directory / f"{name}.jsonl", texts[rows], labels[rows])

    corpus = write_table("all", slice(None))
    query_count = len(texts) // 5
    new = write_table("new", slice(query_count))
    known = write_table("known", slice(query_count, None))
    leaves = write_table("leaves", slice(max(len(texts) // 10, 26)))
    output_directory = directory / "out"
    for name, arguments in {
        "analyze": (corpus, "-o", output_directory),
        "report": (output_directory / "result.json", "-o", directory / "again.html"),
        "score": (corpus, output_directory / "clusters.csv"),
        "nature": (corpus,),
        "cluster": (corpus,),
        "compare": (corpus,),
        "assign": (new, "--to", known),
        "distance": (corpus, "-o", directory / "matrix.npy"),
        "distance --neighbours 10": (corpus, "-o", directory / "nearest.csv"),
        "tree": (leaves, "-o", directory / "tree.svg"),
        "map": (corpus, "-o", directory / "map.png"),
        "distort --technique rpe --level 0.5": (corpus, "-o", directory / "distorted"),
    }.items():
        yield name, time_command(*name.split(), *arguments)[0]


def benchmark_calls(directory, texts, labels):
    corpus = Corpus.from_texts(texts, labels=labels)
    query_count = len(texts) // 5
    new = texts[:query_count]
    known = Corpus.from_texts(texts[query_count:], labels=labels[query_count:])
    clusterer = TextClusterer()
    transformer = CompressionDistance()
    for name, function in {
        "Corpus.read()": partial(Corpus.read, directory / "all.jsonl"),
        "analyze()": partial(textnature.analyze, corpus),
        "nature()": partial(textnature.nature, corpus),
        "cluster()": partial(textnature.cluster, corpus),
        "assign()": partial(textnature.assign, new, known),
        "distances()": partial(textnature.distances, corpus),
        "TextClusterer.fit": partial(clusterer.fit, known.texts),
        "TextClusterer.predict": partial(clusterer.predict, new),
        "CompressionDistance.fit_transform": partial(transformer.fit_transform, known.texts),
        "CompressionDistance.transform": partial(transformer.transform, new),
        "Distorter.fit_transform": partial(Distorter().fit_transform, texts),
    }.items():
        yield name, time_call(function)


def generate_rows(data_directory):
    columns = {}
    for index, (title, texts, labels) in enumerate(load_corpora(data_directory)):
        # The first corpus runs twice, so that no figure includes compiling or loading a kernel.
        for _ in range(1 if index else 2):
            with tempfile.TemporaryDirectory() as name:
                arguments = Path(name), texts, labels
                columns[title] = dict(
                    [*benchmark_commands(*arguments), *benchmark_calls(*arguments)]
                )
        print(title, {name: round(time, 2) for name, time in columns[title].items()}, flush=True)
    yield f"| Seconds | {' | '.join(columns)} |"
    yield "|---|" + "--:|" * len(columns)
    for name in next(iter(columns.values())):
        yield f"| `{name}` | {' | '.join(f'{times[name]:.2f}' for times in columns.values())} |"


if __name__ == "__main__":
    publish_table("scaling", generate_rows(Path(sys.argv[1])))
