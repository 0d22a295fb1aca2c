#!/usr/bin/env python3
"""Times BLAST's commands against `search`, BLAST+ and DIAMOND, and counts what each finds. See README.md."""

import argparse
import os
import tempfile
from pathlib import Path

import checks
from measure import Command, records_of, timed

SIGNIFICANT = 1e-3
# Queries, database, and its type for makeblastdb.
JOBS = {
    "blastp": ("queries500", "sprot", "prot"),
    "blastx": ("transcripts", "sprot", "prot"),
    "tblastn": ("queries500", "coding", "nucl"),
    "blastn": ("genes1000", "contig", "nucl"),
}
# The options of `search` that a job is held against.
SEARCHES = {"blastp": [""], "blastn": ["", "--max-hsps 0"]}


class Comparison:
    """Each command runs once, on a database that is in the page cache."""

    def __init__(self, program: Path, data: Path, work: Path, name: str, every: int) -> None:
        queries, database, self.kind = JOBS[name]
        self.program, self.name, self.database = program, name, work / database
        self.queries, self.source = work / "queries.fasta", data / f"{database}.fasta"
        self.queries.write_bytes(b"".join(records_of(data / f"{queries}.fasta")[::every]))
        self.table, self.stored = work / "hits.tsv", work / "hits.h5"

    def ours(self) -> None:
        packed = self.database.with_suffix(".h5")
        timed([self.program, "makedb", self.source, "-o", packed])
        for words in [f"search {options}".strip() for options in SEARCHES.get(self.name, [])] + [self.name]:
            command: Command = [self.program, *words.split(), "-query", self.queries, "-db", packed]
            seconds = timed([*command, "-out", self.stored], self.stored)
            timed([self.program, "export", self.stored, "-f", "6", "-o", self.table])
            run = checks.read_run(self.stored)
            self._row(f"seqshoal {words}", seconds, f"{run['cells'] / run['search_seconds'] / 1e12:.3g}")

    def peers(self) -> None:
        threads = str(len(os.sched_getaffinity(0)))
        timed(["makeblastdb", "-in", self.source, "-dbtype", self.kind, "-out", self.database])
        blast: Command = [self.name, "-query", self.queries, "-db", self.database, "-outfmt", "6", "-out", self.table]
        self._row("BLAST+", timed([*blast, "-num_threads", threads]))
        if self.kind != "prot":
            return
        own = self.database.with_name("diamond")  # it would take BLAST's files of the same name
        timed(["diamond", "makedb", "--in", self.source, "-d", own])
        diamond: Command = ["diamond", self.name, "-q", self.queries, "-d", own, "-o", self.table]
        for sensitivity in [], ["--ultra-sensitive"]:
            self._row(" ".join(["DIAMOND", *sensitivity]), timed([*diamond, "-k", "500", "-p", threads, *sensitivity]))

    def _row(self, who: str, seconds: float, tcups: str = "") -> None:
        rows = [line.split("\t") for line in self.table.read_text().splitlines()]
        pairs = [(row[0], row[1]) for row in rows if float(row[10]) <= SIGNIFICANT]
        print(f"| {self.name} | {who} | {seconds:.2f} | {tcups} | {len(set(pairs))} | {len(pairs)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--program", type=Path, default=Path("build/seqshoal"), help="default: %(default)s")
    add("--data", type=Path, required=True, help="the folder that `workloads expand` filled")
    add("--jobs", nargs="+", choices=JOBS, default=JOBS, help="default: all")
    add("--every", type=int, default=1, metavar="N", help="take only every Nth query")
    add("--no-peers", action="store_true", help="leave out BLAST+ and DIAMOND")
    arguments = parser.parse_args()
    print("| Job | Program | Seconds | TCUPS | Pairs | Alignments |\n|---|---|---:|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as work:
        for name in arguments.jobs:
            comparison = Comparison(arguments.program.resolve(), arguments.data, Path(work), name, arguments.every)
            comparison.ours()
            if not arguments.no_peers:
                comparison.peers()


if __name__ == "__main__":
    main()
