#!/usr/bin/env python3
"""python_costs.py QUERIES DATABASE: times searches as `resident` does in C++, and a DataFrame of a million hits."""

import random
import statistics
import sys
import timeit
from pathlib import Path

import seqshoal


def main(fasta: str, database: str) -> None:
    # As in C++, the queries are read before the clock starts.
    records = (record.partition("\n") for record in f"\n{Path(fasta).read_text()}".split("\n>")[1:])
    queries = {header: residues.replace("\n", "") for header, _, residues in records}
    with seqshoal.Searcher(database) as searcher:
        times = timeit.repeat(lambda: searcher.search(queries, gapopen=10, gapextend=1), number=1, repeat=201)
    print(f"after the first: median {1000 * statistics.median(times[1:]):.2f} ms")

    source = random.Random(1)
    peptides = {f"peptide{number}": "W" + "".join(source.choices("EFILPQ", k=9)) for number in range(1000)}
    hits = seqshoal.search(peptides, peptides, evalue=float("inf"), max_target_seqs=0)
    seconds = statistics.median(timeit.repeat(hits.to_pandas, number=1, repeat=5))
    print(f"a DataFrame of {len(hits)} hits: median {seconds:.3f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
