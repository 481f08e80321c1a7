"""Timings compared with baselines, for docs/performance.md. Run on an otherwise idle machine.

python -m benchmarks.performance DATA DAMICORE
"""

import json
import sys
import tempfile
import zlib
from functools import partial
from multiprocessing import Pool
from pathlib import Path

import numpy as np
import pyppmd

from benchmarks.timing import (
    publish_table,
    time_call,
    time_command,
    time_process,
    time_python,
    write_texts,
)
from textnature import Corpus, distances, quartet_tree
from textnature.compression.ppm.lengths import compute_code_lengths
from textnature.measures.registry import parse_measure
from textnature.output.matrices import read_matrix
from textnature.utils.parallel import count_available_cores, limit_threads

SAMPLED_PAIRS = 20_000
# Recorded on one machine: zlib on Don Quixote, and the winning entry of PAN 2017.
REFERENCE_ZLIB_SECONDS = 0.215
PAN_WINNER_SECONDS = 40
BASELINE_SCRIPT = """
import csv, sys
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
texts = [row["text"] for row in csv.DictReader(open(sys.argv[1], encoding="utf-8"))]
weights = TfidfVectorizer(stop_words="english", max_df=0.5, min_df=5).fit_transform(texts)
KMeans(20, n_init=5, random_state=0).fit(normalize(TruncatedSVD(100).fit_transform(weights)))
"""


def measure_slowdown(data_directory):
    """Return the ratio of this machine's zlib time to the reference machine's."""
    book = (data_directory / "books" / "cervantes" / "don-quixote.txt").read_bytes()
    return time_call(partial(zlib.compress, book, 9), 5) / REFERENCE_ZLIB_SECONDS


def _measure_ppmd_size(content):
    return len(pyppmd.compress(content, max_order=6, mem_size=max(1 << 24, 32 * len(content))))


def time_pyppmd(texts):
    """Time all ordered pairs on all cores, extrapolating from at most SAMPLED_PAIRS."""
    count = len(texts) * (len(texts) - 1)
    pair_indices = np.random.default_rng(0).choice(count, min(count, SAMPLED_PAIRS), replace=False)
    first_indices, offsets = np.divmod(pair_indices, len(texts) - 1)
    pairs = [
        texts[x] + texts[(x + 1 + s) % len(texts)]
        for x, s in zip(first_indices, offsets, strict=True)
    ]
    with Pool(count_available_cores()) as pool:
        return (
            time_call(partial(pool.map, _measure_ppmd_size, pairs, max(1, len(pairs) // 100)))
            * count
            / len(pairs)
        )


def format_row(title, timing, memory="", baseline_name="", baseline_seconds=None):
    baseline_cells = (
        f"{baseline_seconds:,.1f} s | {baseline_seconds / timing:.2f}x"
        if baseline_seconds
        else " | "
    )
    return f"| {title} | {timing:.2f} s | {memory} | {baseline_name} | {baseline_cells} |"


def benchmark_commands(data_directory, damicore, temporary_directory):
    """Must run first, because a child process inherits its parent's peak memory."""
    posts = data_directory / "newsgroups-2000.jsonl"
    cold = time_command(
        "analyze",
        "--demo",
        "-o",
        temporary_directory / "demo",
        NUMBA_CACHE_DIR=str(temporary_directory / "k"),
    )
    yield format_row("`analyze --demo`, first run, compiling", *cold)
    time_command("analyze", data_directory / "sagas")  # Compiles the remaining kernels.
    yield format_row(
        "`analyze --demo`", *time_command("analyze", "--demo", "-o", temporary_directory / "demo")
    )
    yield format_row("`--help`", time_command("--help", repeats=5)[0])
    timing = time_command(
        "distance", posts, "--measure", "ppm:6", "-o", temporary_directory / "m.npy", repeats=3
    )
    texts = Corpus.read(posts).texts
    baseline_seconds = time_pyppmd([text.encode() for text in texts])
    yield format_row(
        "`distance`, 2,000 posts, `ppm:6`", *timing, "pyppmd, from 20,000 pairs", baseline_seconds
    )
    sample_directory = temporary_directory / "posts"
    sample_directory.mkdir()
    for index, text in enumerate(texts[:500]):
        (sample_directory / f"{index}.txt").write_text(text)
    timing = time_command("analyze", sample_directory, "-o", temporary_directory / "few", repeats=3)
    baseline_seconds, _ = time_process(
        damicore,
        "run",
        sample_directory,
        "--source",
        "files",
        "--output-dir",
        temporary_directory / "d",
    )
    yield format_row("`analyze`, 500 posts", *timing, "damicore", baseline_seconds)
    timing = time_command(
        "analyze", data_directory / "newsgroups-all.jsonl", "-o", temporary_directory / "all"
    )
    yield format_row("`analyze`, 18,846 posts", *timing)
    yield format_row(
        "`nature`, 18,846 posts", *time_command("nature", data_directory / "newsgroups-all.jsonl")
    )
    yield format_row(
        "`nature`, 26 novels", *time_command("nature", data_directory / "british-fiction")
    )
    pan = time_command(
        "cluster",
        data_directory / "pan17-train",
        "--by",
        "style",
        "-o",
        temporary_directory / "pan",
    )
    baseline_seconds = PAN_WINNER_SECONDS * measure_slowdown(data_directory)
    yield format_row(
        "`cluster --by style`, 60 PAN problems",
        *pan,
        "the task's winner, on record",
        baseline_seconds,
    )
    path = data_directory / "stackoverflow.csv"
    timing = time_command("cluster", path, "--clusters", 20, repeats=3)
    baseline_seconds, _ = time_python("-c", BASELINE_SCRIPT, path, repeats=3)
    yield format_row(
        "`cluster --clusters 20`, 20,000 titles", *timing, "TF-IDF, LSA, K-Means", baseline_seconds
    )
    titles = Corpus.read(path).texts
    rng = np.random.default_rng(0)
    for count in (20_000, 200_000):
        # Each is a real title with a word from another, so that few are copies.
        pairs = rng.integers(len(titles), size=(count, 2))
        synthetic_titles = (
            f"{titles[first]} {titles[second].split()[-1]}" for first, second in pairs
        )
        path = write_texts(temporary_directory / "titles.jsonl", synthetic_titles)
        yield format_row(f"`cluster`, {count:,} varied titles", *time_command("cluster", path))
    grid = time_command("nature", data_directory / "books", "--protocol", "paper")
    yield format_row("`nature --protocol paper`, 14 books", *grid)


def benchmark_calls(data_directory):
    books = Corpus.read(data_directory / "books")
    baseline_seconds = time_pyppmd([text.encode() for text in books.texts])
    yield format_row(
        "`distances()`, 14 books",
        time_call(partial(distances, books), 5),
        "",
        "pyppmd",
        baseline_seconds,
    )
    texts = Corpus.read(data_directory / "newsgroups-2000.jsonl").texts
    posts = [text.encode() for text in texts]
    with limit_threads(None):
        # Interleaved, so that drift in the machine's speed affects both equally.
        functions = [
            partial(compute_code_lengths, posts, None, orders) for orders in (range(2, 7), [6])
        ]
        multi_order_seconds, single_order_seconds = np.median(
            [list(map(time_call, functions)) for _ in range(5)], axis=0
        )
    yield format_row(
        "Orders 2 to 6 together, 2,000 posts",
        multi_order_seconds,
        "",
        "order 6 alone",
        single_order_seconds,
    )
    for name in ("lzma", "bzip2", "ppmd", "deflate"):
        size = parse_measure(name).compressor.size
        sample = posts[:200]
        library_seconds = time_call(
            lambda size=size, sample=sample: [size(x + y) for x in sample for y in sample]
        )
        timing = time_call(partial(distances, texts[:200], name, past_window=True))
        yield format_row(
            f"`distances()`, 200 posts, `{name}`",
            timing,
            "",
            "its calls on one core",
            library_seconds,
        )
    references = json.loads((data_directory / "matrices" / "reference.json").read_text())
    for name in ("news-100", "digits-300", "digits-1000"):
        matrix = read_matrix(data_directory / "matrices" / f"{name}.txt")
        with limit_threads(1):
            timing = time_call(partial(quartet_tree, matrix), 3)
        baseline_seconds = references[name]["cpu_seconds"] * measure_slowdown(data_directory)
        title = f"`quartet_tree()`, {len(matrix):,} leaves, one core"
        yield format_row(title, timing, "", "mqtc, on record", baseline_seconds)


def generate_rows(data_directory, damicore):
    yield "| Work | Time | Memory | Beside | Its time | Speed-up |"
    yield "|---|--:|--:|---|--:|--:|"
    with tempfile.TemporaryDirectory() as temporary_directory:
        yield from benchmark_commands(data_directory, damicore, Path(temporary_directory))
    yield from benchmark_calls(data_directory)


if __name__ == "__main__":
    publish_table("peers", generate_rows(Path(sys.argv[1]), sys.argv[2]))
