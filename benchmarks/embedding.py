"""Embedding texts, against sentence-transformers with the same model in the same run.

    python benchmarks/embedding.py FILE.csv TEXT_COLUMN LABEL_COLUMN [--rows N]

Needs the models extra. Loading is timed apart from embedding. Quality is the ARI of the first
clusters, with as many clusters as labels, averaged over seeds.
"""

import argparse
import time
from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from pairloom import LocalClustering
from pairloom.data import Dataset, Role, Schema, build_features

Embedder = Callable[[list[str]], np.ndarray]


def ours() -> Embedder:
    schema = Schema({"text": Role.TEXT}, text_model="sentences")

    def embed(texts: list[str]) -> np.ndarray:
        return build_features(Dataset("texts", pd.DataFrame({"text": texts})), schema).matrix

    return embed


def sentence_transformers() -> Embedder:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu").encode


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("file", "text", "label"):
        parser.add_argument(name)
    parser.add_argument("--rows", type=int, help="take a sample of this many")
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    table = pd.read_csv(args.file).dropna(subset=[args.text, args.label])
    table = table.sample(args.rows, random_state=0) if args.rows else table
    texts, truth = table[args.text].tolist(), table[args.label]

    results = {}
    for load in (ours, sentence_transformers):
        start = time.perf_counter()
        embed = load()
        embed(texts[:10])
        loaded, cpu = time.perf_counter(), time.process_time()
        vectors = embed(texts)
        seconds, cpu = time.perf_counter() - loaded, time.process_time() - cpu
        models = (LocalClustering(truth.nunique(), random_state=seed) for seed in range(args.seeds))
        scores = [adjusted_rand_score(truth, model.fit(vectors).labels_) for model in models]
        results[load.__name__] = {
            "load s": loaded - start,
            "embed s": seconds,
            "embed CPU s": cpu,
            "ARI": np.mean(scores),
        }
    figures = pd.DataFrame(results)
    figures["theirs / ours"] = figures["sentence_transformers"] / figures["ours"]
    print(f"{len(texts):,} texts\n{figures.round(3)}")


if __name__ == "__main__":
    main()
